"""`tilepod run --count-events`: the seed alone decides the order of turns."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import TILEPOD, ranks_program, run

DEMO = Path(os.environ["EXAMPLES"], "gemm_allreduce")
RUNS = 20
JOBS_AT_ONCE = 4  # so that they are each other's load


def counted(seed, ranks, *command, **variables):
    """The program's sorted lines, and the counts by name."""
    result = run(TILEPOD, "run", "-n", ranks, "--count-events", "--seed", seed, *command, **variables)
    assert result.returncode == 0, result.stderr
    title, *rows = result.stderr.splitlines()
    assert title == "tilepod: events counted"
    return sorted(result.stdout.splitlines()), {row[:18].strip(): row[18:].strip() for row in rows}


def repeated(ranks, *command):
    with ThreadPoolExecutor(JOBS_AT_ONCE) as pool:
        return list(pool.map(lambda index: counted(7, ranks, *command, TILEPOD_THREADS=1 + index % 3), range(RUNS)))


def test_gemm_allreduce_repeats():
    command = [8, DEMO, "300x528x256"]
    runs = repeated(*command)
    counts = runs[0][1]
    assert all("verified: 0 wrong rows" in lines and other == counts for lines, other in runs)
    assert int(counts["blocks"]) == 2 * 8 * (14 + 24)  # a start and an end each
    assert all(int(counts[kind]) > 0 for kind in ("pipe steps", "scalar accesses", "signals", "messages"))
    assert counted(8, *command)[1]["order of turns"] != counts["order of turns"]


def test_a_race_between_polling_blocks_repeats():
    first, *others = repeated(3, ranks_program(), "race")
    assert others == [first] * (RUNS - 1)
    lines, counts = counted(8, 3, ranks_program(), "race")
    assert lines != first[0] and counts["order of turns"] != first[1]["order of turns"]


@pytest.mark.parametrize("poll", ["test", "load"])
def test_a_late_host_does_not_change_a_bounded_poll(poll):
    first, second = (counted(1, 2, ranks_program(), f"{poll}_late_peer") for _ in range(2))
    assert first == second and first[0] == ["seen"]
    assert counted(1, 2, ranks_program(), f"{poll}_silent_peer")[0] == ["gave up"]


def test_a_deadlock_is_found_in_turns_too():
    result = run(TILEPOD, "run", "-n", 2, "--count-events", ranks_program(), "synchronise_before_barrier")
    assert result.returncode == 3 and "waits in MPI_Barrier" in result.stderr
