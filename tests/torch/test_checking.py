"""check, profile and pytest --tilepod-check."""

from pathlib import Path

import pytest
from scripting import place, python, report_of, write

SET_UP = """
import sys
mended = sys.argv[1] == "mended"
x, y = torch.ones(4, 128, device="npu"), torch.zeros(4, 128, device="npu")
main, side = torch.npu.current_stream(), torch.npu.Stream()
"""
BUGS = {
    "a kernel overtakes an operator": (
        "race",
        """
if mended: side.wait_stream(main)
with torch.npu.stream(side): copy_rows(y, x)
""",
    ),
    "an operator overtakes a kernel": (
        "race",
        """
torch.npu.synchronize()
with torch.npu.stream(side): copy_rows(y, x)
if mended: main.wait_stream(side)
y.sum()
""",
    ),
    "an event is recorded too early": (
        "race",
        """
early = main.record_event()
x.mul_(2)
side.wait_event(main.record_event() if mended else early)
with torch.npu.stream(side): copy_rows(y, x)
""",
    ),
    "views overlap": (
        "race",
        """
x.cpu()
with torch.npu.stream(side): copy_rows(y, x)
y.view(2, 2, 128)[:, :, 64 if mended else 63 :].fill_(1)
""",
    ),
    "a tensor is dropped under another stream": (
        "use-after-free",
        """
side.wait_stream(main)
with torch.npu.stream(side): copy_rows(y, x)
if mended: x.record_stream(side)
del x
torch.ones(1, device="npu")
""",
    ),
    "an empty tensor is read": (
        "uninitialized",
        """
copy_rows(y, (torch.zeros_like if mended else torch.empty_like)(x))
""",
    ),
}


@pytest.mark.parametrize("name", BUGS)
def test_a_bug_and_its_twin(name):
    kind, text = BUGS[name]
    result, report = report_of("check", SET_UP + text, "buggy")
    assert (result.returncode, {finding["kind"] for finding in report["findings"]}) == (3, {kind}), result.stderr
    (in_kernel, *_) = [site for site in report["findings"][0]["sites"] if site["block"] >= 0]
    assert in_kernel["launched_from"][-1]["file"] == "script.py"
    result, report = report_of("check", SET_UP + text, "mended")
    assert (result.returncode, report["findings"]) == (0, []), result.stderr


def test_a_race_names_the_operator_and_its_line():
    text = "torch.npu.synchronize()\nwith torch.npu.stream(side): copy_rows(y, x)\ny.sum()  # @sum\n"
    result, _ = report_of("check", SET_UP + text, "buggy")
    assert f"{place('script.py', 'sum')}: rank 0, stream 1: aten::sum reads bytes 0 to 2047" in result.stderr


TIMED = """
import sys, time
x = torch.ones(48, 64, device="npu")
weight = torch.ones(64, 64, device="npu").half()
start, end = (torch.npu.Event(enable_timing=True) for _ in range(2))
torch_npu.npu_format_cast(weight, 29)
copy_rows(x, x + 0)
torch.npu.synchronize()
began = time.perf_counter()
start.record()
for _ in range(3):
    if sys.argv[1] == "operators": torch.randn(500, 500, device="npu").exp()
    if sys.argv[1] == "casts": torch_npu.npu_format_cast(weight, 29)  # @cast
    copy_rows(x, x)
end.record()
torch.npu.synchronize()
print(start.elapsed_time(end) * 1e3, (time.perf_counter() - began) * 1e6)
"""


def test_events_and_clocks_give_predicted_time_in_which_operators_are_free():
    (plain, report), (busy, _) = (report_of("profile", TIMED, mode) for mode in ("plain", "operators"))
    by_events, by_clock = map(float, plain.stdout.split())
    of_kernels = sum(kernel["time_us"] for kernel in report["kernels"][1:])
    assert of_kernels <= by_events + 0.01 < by_clock < 3 * of_kernels
    assert float(busy.stdout.split()[0]) == pytest.approx(by_events, abs=0.01)
    assert any("cost nothing" in note for note in report["notes"])
    assert "repeated-cast" not in [advice["rule"] for advice in report["advice"]]


def test_a_repeated_cast_is_pointed_out():
    _, report = report_of("profile", TIMED, "casts")
    (advice,) = [advice for advice in report["advice"] if advice["rule"] == "repeated-cast"]
    assert f"{advice['file']}:{advice['line']}" == place("script.py", "cast")
    assert "3 times, on the same data" in advice["message"]


SUITE = """
def rows(): return torch.zeros(1, 64, device="npu")
def test_1_lacks_a_flag(): copy_rows(rows(), rows(), waits=False)  # @first
def test_2_is_right(): copy_rows(rows(), rows())
def test_3_lacks_it_too(): copy_rows(rows(), rows(), waits=False)
def test_4_hangs(): launch("wait_for", 1, flag()); torch.npu.synchronize()
def test_5_crashes_unseen(): launch("poke", 1, None)
def test_6_is_right(): copy_rows(rows(), rows())
"""


def failures_in(result):
    return [int(line.split("test_")[2][0]) for line in result.stdout.splitlines() if line.startswith("FAILED")]


@pytest.mark.parametrize("command", ["check", "profile"])
def test_a_deadlock_is_raised_while_blocks_take_turns(command):
    text = """
    try: launch("wait_for", 1, flag()); torch.npu.synchronize()
    except RuntimeError as error: print("deadlock" in str(error), torch.ones(2, device="npu").sum().item())
    """
    result, _ = report_of(command, text)
    assert (result.returncode, result.stdout.splitlines()[0]) == (3, "True 2.0"), result.stderr


def test_pytest_fails_the_test_with_the_fault():
    result = python("-m", "pytest", write(SUITE, "test_suite.py"))
    assert (result.returncode, failures_in(result)) == (1, [4, 5]), result.stdout + result.stderr
    assert "4 passed" in result.stdout


def test_pytest_fails_the_test_with_the_finding():
    result = python("-m", "pytest", "--tilepod-check", write(SUITE, "test_suite.py"))
    assert (result.returncode, failures_in(result)) == (1, [1, 3, 4, 5]), result.stdout + result.stderr
    first = result.stdout.split("test_3")[0]
    for words in "[pipe-hazard]", place("kernels.cpp", "store"), f"launched from {place('test_suite.py', 'first')}":
        assert words in first
    assert "2 passed" in result.stdout
    assert "[pipe-hazard]" not in result.stderr


def test_pytest_accepts_what_is_suppressed_but_not_checking_nothing():
    Path("known.txt").write_text("pipe-hazard kernels.cpp\n")
    suite = write(SUITE + "def test_7_has_no_kernel(): pass\n", "test_suite.py")
    result = python("-m", "pytest", "--tilepod-check", "--tilepod-suppress=known.txt", suite, "-k", "flag or right")
    assert (result.returncode, "1 suppressed" in result.stderr) == (0, True), result.stdout + result.stderr
    result = python("-m", "pytest", "--tilepod-check", suite, "-k", "no_kernel")
    assert (result.returncode, "no kernel ran" in result.stderr) == (1, True)
