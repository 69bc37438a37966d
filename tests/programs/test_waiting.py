"""Deadlocks and endless polls are reported; slow peers are not."""

import pytest
from harness import TILEPOD, finish, launcher, output_of, place, ranks_program, run, started

DEADLOCK = "tilepod: deadlock: everything waits, and nothing is left that could end the waits"
WAYS = [
    ("mpich", "tilepod"),
    ("mpich", "mpich"),
    ("mpich", "openmpi"),
    ("mpich", "tilepod+mpich"),
    ("openmpi", "tilepod"),
    ("openmpi", "openmpi"),
    ("openmpi", "tilepod+openmpi"),
]


def in_window(rank):
    return f"at byte 0 of the {200 << 20}-byte window of rank {rank}"


def waiting_block(rank, block, expected, actual):
    return (
        f"  rank {rank}, block {block} of wait_for, {place('signal_kernels.hpp', 'wait')}: "
        f"waits in TWAIT: expected >= {expected}, actual {actual}, {in_window(rank)}"
    )


def waiting_host(rank):
    return f"  rank {rank}, host, {place('ranks.cpp', 'synchronize')}: waits in aclrtSynchronizeStream for stream 1"


def report_of(mpi, way, ranks, mode):
    result = run(*launcher(way, ranks), ranks_program(mpi), mode)
    assert (result.returncode, result.stdout) == (3, ""), result.stderr
    return result.stderr.splitlines()


@pytest.mark.parametrize(("mpi", "way"), WAYS)
def test_a_deadlock_counts_every_waiter_and_nothing_else(mpi, way):
    expected = [DEADLOCK, waiting_block(0, 0, 3, 2), "    and 15 more alike: ranks 0-7; blocks 0-1"]
    expected += [waiting_host(0), "    and 7 more alike: ranks 0-7"]
    assert report_of(mpi, way, 8, "one_signal_short") == expected


@pytest.mark.parametrize(("mpi", "way"), WAYS)
def test_a_host_in_mpi_cannot_help(mpi, way):
    in_barrier = f"  rank 1, host, {place('ranks.cpp', 'barrier')}: waits in MPI_Barrier"
    expected = [DEADLOCK, waiting_block(0, 0, 1, 0), waiting_host(0), in_barrier]
    assert report_of(mpi, way, 2, "synchronise_before_barrier") == expected
    assert output_of(*launcher(way, 2), ranks_program(mpi), "synchronise_after_barrier") == ""


@pytest.mark.parametrize(("mpi", "way"), WAYS)
def test_a_rank_that_has_left_cannot_help(mpi, way):
    expected = [DEADLOCK, "  rank 1 has exited", waiting_block(0, 0, 1, 0), waiting_host(0)]
    assert report_of(mpi, way, 2, "exit_with_0") == expected


def test_hccl_barrier_names_the_missing_rank():
    line = f"  rank 2, stream 1, {place('ranks.cpp', 'hccl_barrier')}: waits in HcclBarrier for rank 1 of 3"
    assert line in report_of("mpich", "tilepod", 3, "skip_hccl_barrier")


@pytest.mark.parametrize("mode", ["slow_kernel", "slow_host"])
def test_slow_is_not_stuck(mode):
    assert output_of(*launcher("tilepod", 3), ranks_program(), mode) == ""


@pytest.mark.parametrize("way", ["tilepod", "mpich"])
@pytest.mark.parametrize("poll", ["test", "load"])
def test_a_bounded_poll_outlasts_a_late_peer_but_not_a_silent_one(poll, way):
    assert output_of(*launcher(way, 2), ranks_program(), f"{poll}_late_peer") == "seen\n"
    assert output_of(*launcher(way, 2), ranks_program(), f"{poll}_silent_peer") == "gave up\n"


POLLERS = [
    f"  rank 0, block 0 of test_forever, {place('ranks.cpp', 'test')}: "
    f"polls with TTEST: expected == 5, actual 0, {in_window(0)}",
    waiting_host(0),
    f"  rank 1, block 0 of load_forever, {place('ranks.cpp', 'load')}: polls memory that stays 0, {in_window(1)}",
    waiting_host(1),
]


def test_endless_polling_gets_a_notice_and_goes_on():
    with started(*launcher("tilepod", 2), ranks_program(), "poll_forever") as job:
        notice = [job.stderr.readline() for _ in range(1 + len(POLLERS))]
        assert notice[0].startswith("tilepod: notice: polling has made no progress")
        assert "polls with TTEST: expected == 5, actual 0" in notice[1]
        assert job.poll() is None
        job.terminate()
        assert finish(job).stderr == ""


@pytest.mark.parametrize(
    ("command", "variables"),
    [([TILEPOD, "run", "-n", 2, "--timeout", 4], {}), (launcher("mpich", 2), {"TILEPOD_TIMEOUT": 4})],
    ids=["option", "variable"],
)
def test_a_timeout_ends_polling_with_the_list(command, variables):
    result = run(*command, ranks_program(), "poll_forever", **variables)
    assert result.returncode == 3
    assert result.stderr.splitlines()[-5:] == ["tilepod: timeout: the program has not finished after 4 s", *POLLERS]
