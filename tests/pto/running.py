"""Runs the kernels of this folder on NumPy's arrays."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest

KERNELS = Path(__file__).parent / "kernels"
on_both_chips = pytest.mark.parametrize("chip", ["910", "950"])


def launch(command, program, kernel, arrays, mode=0):
    """Gives the finished process and the report. The arrays get what the kernel has left in them."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, str(index)) for index in range(len(arrays))]
        for array, file in zip(arrays, files, strict=True):
            array.tofile(file)
        report = Path(folder, "report.json")
        options = [] if command == "run" else ["--json", report]
        words = [os.environ["TILEPOD"], command, *options, f"{os.environ['PROGRAMS']}/pto_{program}", kernel, str(mode)]
        done = subprocess.run([*words, *files], capture_output=True, text=True, timeout=600)
        for array, file in zip(arrays, files, strict=True):
            array[...] = np.fromfile(file, array.dtype).reshape(array.shape)
        return done, json.loads(report.read_text()) if options else None


def run(program, kernel, *arrays, mode=0):
    """It must also check clean, have a predicted time, and give the same bytes in all three ways."""
    checked, profiled = ([array.copy() for array in arrays] for _ in range(2))
    done, report = launch("check", program, kernel, checked, mode)
    assert (done.returncode, report["findings"]) == (0, []), done.stderr
    for command, used in (("profile", profiled), ("run", arrays)):
        done, _ = launch(command, program, kernel, used, mode)
        assert done.returncode == 0, done.stderr
    for array, *others in zip(arrays, checked, profiled, strict=True):
        assert [other.tobytes() == array.tobytes() for other in others] == [True, True]


def marked_line(name):
    ((file, number),) = [
        (file.name, number)
        for file in KERNELS.iterdir()
        for number, line in enumerate(file.read_text().splitlines(), 1)
        if f"@{name}" in line.split()
    ]
    return file, number


def kinds_found_at(name, report):
    return {
        finding["kind"]
        for finding in report["findings"]
        if marked_line(name) in {(Path(site["file"]).name, site["line"]) for site in finding["sites"]}
    }


def small_numbers(dtype, *shape):
    """Their products and sums are exact."""
    return np.random.default_rng(sum(shape)).integers(-3, 4, shape).astype(dtype)


def product(a, b):
    return a.astype(np.float64) @ b.astype(np.float64)
