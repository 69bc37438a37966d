"""A job that is cut short says why, and leaves nothing behind."""

import contextlib
import os
import re
import signal
import uuid
from pathlib import Path

import pytest
from harness import (
    TILEPOD,
    eventually,
    finish,
    launcher,
    output_of,
    place,
    processes_with,
    ranks_program,
    read_from,
    ring_lines,
    run,
    started,
)

BOTH = ["mpich", "openmpi"]
STOPPED = "the other ranks are stopped"


def shared_segments():
    return {line.split()[1] for line in Path("/proc/sysvipc/shm").read_text().splitlines()}


@contextlib.contextmanager
def paused_job(*command):
    """A job in full swing, and the process of its rank 1. All that it holds must be gone afterwards."""
    mark = uuid.uuid4().hex
    with started(*command, "pause", JOB_MARK=mark) as job:
        rank_1 = int(job.stdout.readline().split()[-1])
        processes = processes_with(mark)
        assert str(rank_1) in processes
        maps = "".join(read_from(process, "maps") for process in processes)
        try:
            yield job, rank_1
            eventually(lambda: not processes_with(mark))
        finally:
            for process in processes_with(mark):
                os.kill(int(process), signal.SIGKILL)
    assert [name for name in re.findall(r"/dev/shm/\S+", maps) if os.path.exists(name)] == []
    # A process's environment vanishes before the kernel has detached its memory.
    eventually(lambda: shared_segments().isdisjoint(re.findall(r"(\d+) +/SYSV", maps)))


@pytest.mark.parametrize("mpi", BOTH)
@pytest.mark.parametrize(
    ("mode", "status", "lines"),
    [
        ("exit_with_7", 1, [f"tilepod: rank 1 exited with status 7; {STOPPED}"]),
        ("mpi_abort", 1, [f"tilepod: rank 1 called MPI_Abort with code 9 at {place('ranks.cpp', 'abort')}"]),
        (
            "host_crash",
            1,
            [
                f"tilepod: error: rank 1, host, {place('ranks.cpp', 'crash')}: Segmentation fault",
                f"tilepod: rank 1 crashed, ended by signal 11 (Segmentation fault); {STOPPED}",
            ],
        ),
        (
            "kernel_crash",
            3,
            [
                f"tilepod: error: {place('ranks.cpp', 'store')}: out of bounds: the kernel touched address 0x0, "
                "which lies in no device allocation or window",
                "  in rank 1, block 0 of store_to",
            ],
        ),
    ],
)
def test_a_failing_rank_stops_the_others(mpi, mode, status, lines):
    result = run(*launcher("tilepod", 3), ranks_program(mpi), mode)
    assert (result.returncode, result.stderr.splitlines()) == (status, lines)


@pytest.mark.parametrize(("mpi", "way"), [("mpich", "mpich"), ("mpich", "openmpi"), ("openmpi", "openmpi")])
@pytest.mark.parametrize(
    ("mode", "status", "words"),
    [
        ("exit_with_7", None, "tilepod: rank 1 exited with status 7"),
        ("mpi_abort", 9, "tilepod: rank 1 called MPI_Abort with code 9"),
        ("host_crash", None, f"tilepod: error: rank 1, host, {place('ranks.cpp', 'crash')}"),
        ("kernel_crash", 3, "in rank 1, block 0 of store_to"),
    ],
)
def test_a_failing_rank_stops_the_others_under_plain_mpirun(mpi, way, mode, status, words):
    result = run(*launcher(way, 3), ranks_program(mpi), mode)
    assert result.returncode == status if status else result.returncode != 0
    assert words in result.stderr and "deadlock" not in result.stderr


@pytest.mark.parametrize("mpi", BOTH)
def test_a_killed_rank(mpi):
    with paused_job(*launcher("tilepod", 3), ranks_program(mpi)) as (job, rank_1):
        os.kill(rank_1, signal.SIGKILL)
        result = finish(job)
    assert (result.returncode, result.stderr) == (1, f"tilepod: rank 1 was killed by signal 9 (Killed); {STOPPED}\n")


@pytest.mark.parametrize("mpi", BOTH)
def test_a_killed_rank_under_plain_mpirun(mpi):
    with paused_job(*launcher(mpi, 3), ranks_program(mpi)) as (job, rank_1):
        os.kill(rank_1, signal.SIGKILL)
        result = finish(job)
    assert result.returncode != 0 and "killed" in (result.stdout + result.stderr).lower()


@pytest.mark.parametrize("mpi", BOTH)
@pytest.mark.parametrize("way", ["tilepod", "tilepod+{}"])
def test_ctrl_c(mpi, way):
    with paused_job(*launcher(way.format(mpi), 3), ranks_program(mpi)) as (job, _):
        os.killpg(job.pid, signal.SIGINT)
        result = finish(job)
    assert result.returncode == -signal.SIGINT
    if way == "tilepod":
        assert (result.stdout, result.stderr) == ("", "")


@pytest.mark.parametrize("mpi", BOTH)
@pytest.mark.parametrize("way", ["tilepod", "{}"])
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_the_launcher_is_ended(mpi, way, ending):
    with paused_job(*launcher(way.format(mpi), 3), ranks_program(mpi)) as (job, _):
        job.send_signal(ending)
        finish(job)


def test_ranks_behind_a_script_notice_that_tilepod_was_killed():
    with paused_job(TILEPOD, "run", "sh", "-c", 'mpirun.mpich -np 3 "$0" "$1"; true', ranks_program()) as (job, _):
        job.kill()
        assert "`tilepod run` has ended" in finish(job).stderr


@pytest.mark.parametrize("way", ["tilepod", "mpich"])
def test_two_jobs_do_not_meet(way):
    command = [*launcher(way, 3), ranks_program()]
    with paused_job(*command) as (paused, _):
        # The paused ranks wait on the very words that these jobs write in their own windows.
        with started(*command, "ring", RING_VALUE=500) as other:
            assert sorted(output_of(*command, "ring").splitlines()) == ring_lines(3)
            assert sorted(finish(other).stdout.splitlines()) == ring_lines(3, 500)
        assert run(*command, "one_signal_short").returncode == 3
        assert paused.poll() is None
        paused.terminate()
        assert "deadlock" not in finish(paused).stderr
