"""Runs `tilepod profile` and reads its report."""

import json
import os
from pathlib import Path

from harness import TILEPOD, output_of, run

HERE = Path(__file__).parent
DEMO = Path(os.environ["EXAMPLES"], "gemm_allreduce")
SCALE = HERE / "scale.cpp"


def chip_file(name="910b1"):
    return json.loads(output_of(TILEPOD, "chip", name))


def profile(*arguments, **variables):
    """The finished command, which must succeed, and its JSON report."""
    result = run(TILEPOD, "profile", "--json", "profile.json", *arguments, **variables)
    assert result.returncode == 0, result.stdout + result.stderr
    return result, json.loads(Path("profile.json").read_text())


def slow_kernel(test, *flags, **variables):
    return profile("--no-data", *flags, os.environ["SLOW_KERNELS"], f"--gtest_filter={test}", **variables)


def span_of(report):
    """From the first start to the last end of each kernel's last launch."""
    last = {(kernel["name"], kernel["rank"]): kernel for kernel in report["kernels"]}.values()
    return max(kernel["start_us"] + kernel["time_us"] for kernel in last) - min(kernel["start_us"] for kernel in last)
