"""Starting ranks with either MPI, linked or loaded, and MPI's own calls."""

import pytest
from harness import BUILD_FLAGS, TILEPOD, build, launcher, output_of, place, ranks_program, ring_lines, run

WAYS = ["tilepod", "mpich", "openmpi", "tilepod+mpich", "tilepod+openmpi"]


@pytest.mark.parametrize(
    ("mpi", "way"),
    [(mpi, way) for mpi in BUILD_FLAGS for way in WAYS if not (mpi == "openmpi" and way.endswith("mpich"))],
)
def test_eight_ranks_reach_each_other(mpi, way):
    assert sorted(output_of(*launcher(way, 8), ranks_program(mpi), "ring").splitlines()) == ring_lines(8)


@pytest.mark.parametrize("mpi", BUILD_FLAGS)
def test_a_program_runs_alone(mpi):
    assert output_of(ranks_program(mpi), "ring").splitlines() == ring_lines(1)


@pytest.fixture
def open_mpi_library():
    return output_of("mpicc.openmpi", "--showme:libdirs").split()[0] + "/libmpi.so"


@pytest.mark.parametrize("loads_open_mpi", [False, True])
def test_calls_of_a_loaded_mpi_are_observed(loads_open_mpi, open_mpi_library):
    variables = {"MPI_LIB_PATH": open_mpi_library} if loads_open_mpi else {}
    result = run(*launcher("tilepod", 2), ranks_program("loaded"), "synchronise_before_barrier", **variables)
    assert result.returncode == 3 and result.stderr.endswith("waits in MPI_Barrier\n")


def test_handles_of_mpich_with_open_mpi_are_refused(open_mpi_library):
    result = run(
        *launcher("tilepod", 2), ranks_program("loaded"), "ring", MPI_LIB_PATH=open_mpi_library, ASSUME_MPICH=1
    )
    assert result.returncode == 2 and "passes MPICH's handles, but has loaded Open MPI" in result.stderr


def test_open_mpi_under_the_launcher_of_mpich_is_refused():
    result = run(*launcher("mpich", 2), ranks_program("openmpi"), "ring")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.count("the launcher has started 2 ranks") == 1


def test_a_script_runs_one_job_after_another():
    script = 'for ranks in 3 2; do mpirun.mpich -np $ranks "$0" ring; done'
    lines = output_of(TILEPOD, "run", "sh", "-c", script, ranks_program()).splitlines()
    assert sorted(lines) == sorted(ring_lines(3) + ring_lines(2))


@pytest.mark.parametrize("options", [[], ["--count-events"]], ids=["run", "turns"])
@pytest.mark.parametrize("mpi", ["mpich", "openmpi"])
def test_forwarded_calls_give_the_results_of_mpi(mpi, options):
    modes = ["reductions", "movements", "messages", "large_messages", "test_until_answered", "communicators"]
    result = run(*launcher("tilepod", 3), *options, build("mpi_calls.cpp", *BUILD_FLAGS[mpi]), *modes)
    assert (result.returncode, result.stdout) == (0, "done\n" * 3), result.stderr


@pytest.mark.parametrize("mpi", ["mpich", "openmpi"])
def test_a_deadlock_of_messages_alone(mpi):
    result = run(*launcher("tilepod", 3), build("mpi_calls.cpp", *BUILD_FLAGS[mpi]), "all_receive_first")
    assert result.returncode == 3
    site = place("mpi_calls.cpp", "receive")
    assert result.stderr.splitlines()[1:] == [
        f"  rank {rank}, host, {site}: waits in MPI_Recv for tag 7 from rank {(rank - 1) % 3}" for rank in range(3)
    ]


def test_a_timeout_lists_hosts_that_poll_mpi():
    result = run(*launcher("tilepod", 3), "--timeout", 3, build("mpi_calls.cpp"), "probe_forever")
    assert result.returncode == 3
    assert all(line.endswith("polls with MPI_Iprobe for a message") for line in result.stderr.splitlines()[-3:])


def test_ranks_that_all_skip_mpi_finalize_keep_their_output():
    # The status is the launcher's, and is not 0 if it kills a rank that is still on its way out.
    result = run(*launcher("mpich", 3), build("mpi_calls.cpp"), "exit_at_once")
    assert (result.stdout.count("left\n"), result.stderr) == (3, "")


def test_a_rank_that_skips_mpi_init():
    result = run(*launcher("tilepod", 3), "sh", "-c", '[ $PMI_RANK = 1 ] || exec "$0"', build("mpi_calls.cpp"))
    assert result.returncode == 3 and "rank 1 has exited without MPI_Init" in result.stderr
