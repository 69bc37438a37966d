"""A program's own clocks give modelled time, which is the same in every run."""

import contextlib
import sys

import pytest
from harness import started
from profiling import DEMO, HERE, profile


def test_every_clock_gives_the_predicted_time():
    result, report = profile("-n", 2, HERE / "clocks.cpp")
    times = {name: float(value) for name, value in map(str.split, result.stdout.splitlines())}
    kernel = report["kernels"][0]["time_us"]
    assert 1 < kernel / ((16 << 20) / 20e3) < 1.6, "16 MiB by one block, under a link's 20 GB/s"
    assert times.pop("sleep") == pytest.approx(2000, rel=0.01)
    assert times == dict.fromkeys(["chrono", "MPI_Wtime", "clock", "events", "counter"], pytest.approx(kernel, abs=20))
    assert times["counter"] < kernel <= times["events"] < times["chrono"]


def test_neither_load_nor_data_changes_a_prediction():
    arguments = ["-n", 4, DEMO, "1024x512x1024"]
    result, report = profile(*arguments)
    with contextlib.ExitStack() as load:
        for _ in range(2):
            load.enter_context(started(sys.executable, "-c", "while True: pass"))
        for _ in range(3):
            again, report_again = profile(*arguments)
            assert (again.stdout, again.stderr, report_again) == (result.stdout, result.stderr, report)
    without_data = profile("--no-data", "-n", 2, HERE / "clocks.cpp")[0].stdout
    assert without_data == profile("-n", 2, HERE / "clocks.cpp")[0].stdout
