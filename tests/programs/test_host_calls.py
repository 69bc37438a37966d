"""ACL and HCCL in one process."""

import pytest
from harness import TILEPOD, build, output_of, place, run

SAMPLE = "one_process.cpp"
ALLOCATION = f"allocation made at {place('modes.hpp', 'allocation')}"


@pytest.mark.parametrize(
    "way", [[], [TILEPOD, "run"], [TILEPOD, "run", "--count-events"]], ids=["alone", "run", "turns"]
)
@pytest.mark.parametrize(
    "mode",
    [
        "devices",
        "memory",
        "helpers",
        "stream_order",
        "streams_run_together",
        "events",
        "host_polls_a_kernel",
        "another_thread_helps",
        "devices_from_init_all",
        "devices_from_root_info",
        "all_blocks_resident",
    ],
)
def test_calls_give_the_right_results(mode, way):
    result = run(*way, build(SAMPLE), mode)
    assert (result.returncode, result.stdout) == (0, "done\n"), result.stderr
    assert result.stderr.partition("tilepod: events counted")[0] == ""


def test_settings():
    assert output_of(build(SAMPLE), "window_size") == f"{200 << 20}\ndone\n"
    assert output_of(build(SAMPLE), "window_size", HCCL_BUFFSIZE=3) == f"{3 << 20}\ndone\n"
    assert output_of(build(SAMPLE), "chip", TILEPOD_CHIP="910b3") == "Ascend910B3\ndone\n"
    assert output_of(TILEPOD, "run", "--chip", "910b4", build(SAMPLE), "chip") == "Ascend910B4\ndone\n"


@pytest.mark.parametrize("way", [[], [TILEPOD, "run"], [TILEPOD, "run", "-n", 2]], ids=["alone", "run", "ranks"])
@pytest.mark.parametrize("variable", ["TILEPOD_THREADS", "TILEPOD_TIMEOUT", "TILEPOD_CHIP"])
def test_a_bad_setting_is_bad_usage(variable, way):
    result = run(*way, build(SAMPLE), "chip", **{variable: "many"})
    assert result.returncode == 2
    (message,) = result.stderr.splitlines()
    assert "'many'" in message


def test_a_failing_call_returns_its_code_and_says_why():
    result = run(TILEPOD, "run", build(SAMPLE), "failing_calls")
    no_device = "there is no device 8; the pod has devices 0 to 7"
    assert (result.returncode, result.stdout) == (0, f"aclrtSetDevice: {no_device}\ndone\n")
    causes = [
        f"{place(SAMPLE, 'no_device')}: aclrtSetDevice: fails with 107001: {no_device}",
        f"{1 << 40} bytes were asked for",
        "8 bytes do not fit the 4",
        "is host memory",
        "the start event was never recorded",
        "has not finished after 500 ms",
        "has been destroyed",
        f"double free: it was given the freed 8-byte {ALLOCATION}",
        "does not come from HcclGetRootInfo",
        "there is no rank 2 among 2 ranks",
    ]
    for warning, cause in zip(result.stderr.splitlines(), causes, strict=True):
        assert warning.startswith("tilepod: warning: rank 0, host, ") and cause in warning


@pytest.mark.parametrize(
    ("mode", "marker", "words"),
    [
        ("copy_beyond_allocation", "long_copy", f"12 bytes from byte 0 of the 8-byte {ALLOCATION}"),
        ("no_blocks", "launch_0", "double_word is given 0 blocks"),
        ("kernel_traps", "trap", "the kernel trapped"),
        ("one_block_too_many", "launch_49", "blocks 48 to 48 of wait_for_last_block wait for a free core"),
    ],
)
def test_an_error_stops_the_program_with_its_line(mode, marker, words):
    result = run(build(SAMPLE), mode)
    assert (result.returncode, result.stdout) == (3, "")
    assert any(f"{place(SAMPLE, marker)}: " in line and words in line for line in result.stderr.splitlines())


def test_a_deadlock_between_devices_of_one_process_lists_each():
    result = run(build(SAMPLE), "devices_deadlock")
    assert result.returncode == 3
    assert [line.split(", at ")[0] for line in result.stderr.splitlines() if "TWAIT" in line] == [
        f"  rank {rank}, block 0 of wait_for, {place('signal_kernels.hpp', 'wait')}: "
        f"waits in TWAIT: expected >= 13, actual {9 + rank}"
        for rank in (1, 2, 3)
    ]


def test_a_timeout_lists_a_host_that_polls():
    result = run(build(SAMPLE), "host_polls_forever", TILEPOD_TIMEOUT=1)
    assert result.returncode == 3
    assert result.stderr.endswith(f"polls with aclrtMemcpy for a change of byte 0 of the 4-byte {ALLOCATION}\n")


def test_a_script_keeps_the_status_of_an_error_and_goes_on():
    result = run(TILEPOD, "run", "sh", "-c", '"$0" no_blocks; "$0" memory', build(SAMPLE))
    assert (result.returncode, result.stdout) == (3, "done\n")


@pytest.mark.parametrize("mode", ["references", "copies", "event_flags", "questions", "forced_destruction"])
def test_the_rules_of_the_manual(mode):
    result = run(TILEPOD, "run", build("host_rules.cpp"), mode)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("command", ["run", "check", "profile"])
@pytest.mark.parametrize("ending", ["finalize", "reset", "exit"])
def test_a_queued_kernel_is_not_dropped(command, ending):
    hangs, overruns, finishes = (
        run(TILEPOD, command, build("host_rules.cpp"), mode, ending) for mode in ("hangs", "overruns", "finishes")
    )
    assert (hangs.returncode, "block 0 of wait_for" in hangs.stderr) == (3, True)
    assert (overruns.returncode, "block 0 of add_to" in overruns.stderr) == (3, True)
    assert finishes.returncode == 0, finishes.stderr


def test_an_abrupt_exit_does_not_hide_a_queued_kernel():
    result = run(TILEPOD, "run", build("host_rules.cpp"), "hangs", "abrupt")
    assert (result.returncode, "before its kernels had finished" in result.stderr) == (3, True)
    assert run(TILEPOD, "run", build("host_rules.cpp"), "event_flags", "abrupt").returncode == 0


def test_a_destroyed_stream_keeps_its_place_in_the_order():
    ordered, racing = (
        run(TILEPOD, "check", "--schedules", 5, build("host_rules.cpp"), f"{mode}_a_destroyed_stream")
        for mode in ("ordered_after", "racing_with")
    )
    assert ordered.returncode == 0, ordered.stderr
    assert (racing.returncode, "found in 5 schedules" in racing.stderr) == (3, True)
