"""Operators with random sizes, ranks and seeds on a loaded machine. `make soak` makes a thousand such runs."""

import contextlib
import os
import random

import pytest
from harness import TILEPOD, run, started


@pytest.fixture(scope="module", autouse=True)
def loaded_machine():
    with contextlib.ExitStack() as spinners:
        for _ in os.sched_getaffinity(0):
            spinners.enter_context(started("timeout", "--foreground", 7200, "sh", "-c", "while :; do :; done"))
        yield


@pytest.mark.parametrize("seed", range(int(os.environ.get("RANDOM_RUNS", 20))))
def test_run(seed):
    choices = random.Random(seed)
    ranks = choices.choice([1, 2, 3, 4, 5, 6, 7, 8, 8, 16])
    threads = choices.choice(["", "", 1, 3])
    result = run(TILEPOD, "run", "-n", ranks, os.environ["RANDOM_RUN"], seed, TILEPOD_THREADS=threads)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
