"""Kernels and PyTorch's operators in the order of their streams, and faults as exceptions."""

import ctypes
import sys
import threading
import time

import pytest
import torch
from harness import TILEPOD
from launching import copy_rows, flag, launch
from scripting import place, python, with_helpers, write


def test_operators_follow_kernels():
    x = torch.zeros(48, 64, device="npu")
    y = torch.empty_like(x)
    for _ in range(50):
        copy_rows(y, x + 1)
        copy_rows(x, y.mul_(1))
    assert x.unique().tolist() == [50]


def test_operators_queue_behind_a_kernel_that_waits_for_a_later_launch():
    word, x = flag(), torch.ones(2, 64, device="npu")
    y = torch.zeros_like(x)
    other = torch.npu.Stream()
    other.wait_stream(torch.npu.current_stream())
    launch("wait_for", 1, word)
    copy_rows(y, x)
    on_host = torch.full((2, 64), 3.0)
    total = (y.add_(1) * on_host.npu(non_blocking=True)).sum(1)
    on_host.zero_()
    done = torch.npu.current_stream().record_event()
    assert not done.query()
    with torch.npu.stream(other):
        launch("notify", 1, word)
    assert total.tolist() == [2 * 3 * 64] * 2
    assert done.query()


def test_an_operator_wakes_a_kernel():
    word = flag()
    with torch.npu.stream(torch.npu.Stream()):
        launch("wait_for", 1, word)
        stream = torch.npu.current_stream()
    time.sleep(0.05)
    assert not stream.query()
    word.fill_(1)
    stream.synchronize()
    assert torch.npu.current_stream() == torch.npu.default_stream() != stream


def test_a_thread_that_will_launch_is_no_deadlock():
    word = flag()

    def notify_late():
        time.sleep(1)
        with torch.npu.stream(torch.npu.Stream()):
            launch("notify", 1, word)

    thread = threading.Thread(target=notify_late)
    thread.start()
    launch("wait_for", 1, word)
    torch.npu.synchronize()
    thread.join()
    assert word[0] == 1


def test_events_take_time():
    start, end = (torch.npu.Event(enable_timing=True) for _ in range(2))
    start.record()
    start.synchronize()
    time.sleep(0.02)
    end.record()
    assert start.elapsed_time(end) >= 20


def overrun():
    copy_rows(torch.empty(2, 64, device="npu"), torch.ones(127, device="npu"))  # @overrun


def stale_pointer():
    gone = ctypes.c_void_p(torch.ones(64, device="npu").data_ptr())
    copy_rows(torch.empty(1, 64, device="npu"), gone)


@pytest.mark.parametrize(
    ("bug", "words"),
    [
        (overrun, [place("kernels.cpp", "load"), "out of bounds", "508-byte allocation made at "]),
        (stale_pointer, [place("kernels.cpp", "load"), "use after free"]),
        (lambda: launch("poke", 1, None), [place("kernels.cpp", "poke"), "touched address 0x0"]),
        (lambda: launch("poke", 0, None), ["poke is given 0 blocks"]),
        (lambda: launch("wait_for", 1, flag()), [place("kernels.cpp", "wait"), "deadlock", "launched from"]),
    ],
)
def test_a_fault_is_raised_and_the_pod_goes_on(bug, words):
    torch.randn(500, 500) @ torch.randn(500, 500)  # starts PyTorch's threads
    bug()
    with pytest.raises(RuntimeError) as raised:
        torch.npu.synchronize()
    assert [word for word in words if word not in str(raised.value)] == []
    x, y = torch.randn(2, 3, 64, device="npu")
    copy_rows(y, x)
    assert torch.equal(x, y)


def test_a_fault_names_the_launch_and_stops_the_next_operator():
    x = torch.ones(1, device="npu")
    overrun()
    with pytest.raises(RuntimeError) as raised:
        x + 1
    launches = [line.split("/")[-1] for line in str(raised.value).splitlines() if "launched from" in line]
    assert (launches[0], launches[2]) == (place("launching.py", "launch"), place("test_streams.py", "overrun"))


def test_a_dropped_tensor_lasts_until_the_next_is_made():
    out = torch.empty(1, 64, device="npu")
    copy_rows(out, ctypes.c_void_p(torch.ones(64, device="npu").data_ptr()))
    assert out.sum() == 64


def test_a_fault_that_nobody_waits_for_fails_the_program():
    result = python(write('launch("poke", 1, None)'))
    assert (result.returncode, place("kernels.cpp", "poke") in result.stderr) == (3, True)


def test_a_fault_that_is_caught_still_fails_the_run():
    text = """
        launch("poke", 1, None)
        try: torch.npu.synchronize()
        except RuntimeError: pass
    """
    result = with_helpers(TILEPOD, "run", sys.executable, write(text))
    assert (result.returncode, "raised 1 exception in Python" in result.stderr) == (3, True)


def test_a_crash_of_the_host_stays_one():
    text = """
        import ctypes, faulthandler
        word = flag()
        faulthandler.enable()
        launch("poke", 1, word)
        ctypes.string_at(0)
    """
    result = python(write(text))
    assert (result.returncode, result.stderr.count("Fatal Python error")) == (-11, 1)
