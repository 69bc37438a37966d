"""Every step of the ladder verifies its result, and is clean under the checker."""

import os
from pathlib import Path

import pytest
from harness import SAMPLES, TILEPOD, output_of, run

BUILT = Path(os.environ["EXAMPLES"])
STEPS = sorted(path.stem.removeprefix("8_") for path in (SAMPLES.parents[2] / "examples").glob("[0-9]_*"))
STEPS += ["12_tensor_parallel_mlp", "13_expert_parallel_moe"]
SHAPE = "300x528x256"


@pytest.mark.parametrize("step", STEPS)
def test_the_step_is_right_and_clean(step):
    for ranks in 1, 8:
        assert "verified" in output_of(TILEPOD, "run", "-n", ranks, BUILT / step, SHAPE)
    checked = run(TILEPOD, "check", "-n", 3, BUILT / step, SHAPE)
    assert checked.returncode == 0 and "0 errors, 0 warnings" in checked.stderr, checked.stderr


def test_the_step_in_shmem():
    command = [BUILT / "11_shmem", "{ranks}", "{rank}"]
    assert output_of(TILEPOD, "run", "-n", 8, *command) == "verified\n"
    assert run(TILEPOD, "check", "-n", 3, *command).stderr.endswith("0 errors, 0 warnings (seed 0)\n")


def test_the_demo_is_clean_while_reducing_overtakes_multiplying():
    checked = run(TILEPOD, "check", "-n", 8, BUILT / "gemm_allreduce", "2048x1408x64")
    assert checked.returncode == 0 and "0 errors, 0 warnings" in checked.stderr, checked.stderr


def test_a_bad_shape_gets_the_usage():
    result = run(TILEPOD, "run", BUILT / "gemm_allreduce", "0x8")
    assert result.returncode != 0 and "usage: " in result.stderr
