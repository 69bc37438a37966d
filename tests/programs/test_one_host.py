"""A job on one host is closed to other hosts, and leaves nothing when it is killed."""

import contextlib
import os
import re
import signal
import socket
import sys
import uuid
from pathlib import Path

import pytest
from harness import (
    TILEPOD,
    eventually,
    finish,
    listeners,
    output_of,
    processes_with,
    ranks_program,
    ring_lines,
    run,
    started,
)

MPIRUN = Path(TILEPOD).parents[1] / "lib/tilepod/toolkit/bin/mpirun"


@contextlib.contextmanager
def marked(*command):
    """The job, and a function that lists its processes. None of those may outlast it."""
    mark = uuid.uuid4().hex
    with started(*command, JOB_MARK=mark) as job:
        try:
            yield job, lambda: processes_with(mark)
            eventually(lambda: not processes_with(mark))
        finally:
            for process in processes_with(mark):
                os.kill(int(process), signal.SIGKILL)


@pytest.mark.parametrize("launcher", [[TILEPOD, "run"], [TILEPOD, "check"], [MPIRUN]])
def test_nothing_listens(launcher):
    with marked(*launcher, "-n", 2, ranks_program(), "pause") as (job, processes):
        job.stdout.readline()
        assert listeners(processes()) == []
        job.terminate()


@pytest.mark.parametrize("greeting", [b"", b"x", b"GET / HTTP/1.1\r\n\r\n" * 20], ids=["silent", "short", "http"])
def test_open_mpi_listens_on_loopback_and_survives_a_stranger(greeting):
    script = 'echo ready; until [ -e go ]; do sleep 0.01; done; exec "$0" ring'
    library = "/usr/lib/" + output_of("g++", "-print-multiarch").strip() + "/openmpi/lib/libmpi.so"
    command = ["env", f"MPI_LIB_PATH={library}", TILEPOD, "run", "-n", 2, "sh", "-c", script, ranks_program("openmpi")]
    with marked(*command) as (job, processes), contextlib.ExitStack() as connections:
        job.stdout.readline()
        addresses = listeners(processes())
        assert addresses and {host for host, _ in addresses} <= {"127.0.0.1", "::1"}
        for address in addresses:
            connections.enter_context(socket.create_connection(address)).sendall(greeting)
        Path("go").touch()
        result = finish(job)
    assert (result.returncode, set(ring_lines(2)) <= set(result.stdout.splitlines())) == (0, True), result.stderr


@pytest.mark.parametrize(
    ("mode", "status"),
    [("ring", 0), ("exit_with_7", 7), ("mpi_abort", 9), ("kernel_crash", 3), ("one_signal_short", 3)],
)
def test_the_toolkits_mpirun_gives_the_jobs_status(mode, status):
    assert run(MPIRUN, "-np", 3, ranks_program(), mode).returncode == status


def test_the_toolkits_mpirun_leaves_other_options_to_mpich():
    result = output_of(MPIRUN, "-genv", "RING_VALUE", 500, "-np", 2, ranks_program(), "ring")
    assert sorted(result.splitlines()) == ring_lines(2, 500)


@pytest.mark.parametrize("options", [[], ["--allow-run-as-root", "--oversubscribe"]])
def test_the_toolkits_mpirun_starts_a_program_of_open_mpi(options):
    result = output_of(MPIRUN, *options, "-np", 3, ranks_program("openmpi"), "ring")
    assert sorted(result.splitlines()) == ring_lines(3)


def test_a_killed_launcher_ends_the_job():
    with marked(TILEPOD, "run", "-n", 2, ranks_program(), "pause") as (job, _):
        rank_1 = int(job.stdout.readline().split()[-1])
        os.kill(int(re.search(r"PPid:\s+(\d+)", Path(f"/proc/{rank_1}/status").read_text())[1]), signal.SIGKILL)
        result = finish(job)
    assert (result.returncode, result.stderr) == (1, "tilepod: the launcher was killed by signal 9 (Killed)\n")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_kill_during_start_up_leaves_no_shared_memory(ending):
    # As MPICH does while it waits for the other ranks.
    file = Path(f"/dev/shm/mpich_shar_tmp{uuid.uuid4().hex}")
    script = f"import time; held = open('{file}', 'w'); time.sleep(600)"
    with marked(TILEPOD, "run", "-n", 1, sys.executable, "-c", script) as (job, _):
        eventually(file.exists)
        os.killpg(job.pid, ending)
    assert not file.exists()


@pytest.mark.parametrize("step", [["--before", "sh -c '(touch started; sleep 600); true'", "true"], ["sh", "step.sh"]])
def test_a_killed_sweep_takes_its_step_with_it(step):
    Path("step.sh").write_text("(touch started; sleep 600); true")
    with marked(TILEPOD, "sweep", "-n", 1, *step) as (job, processes):
        eventually(Path("started").exists)
        assert len(processes()) > 2
        job.kill()
