"""Jobs across two network namespaces or, where those may not be made, over loopback."""

import functools
import os
import re
from pathlib import Path

import pytest
from harness import MPIRUN, TILEPOD, eventually, line_of, output_of, run

HERE = Path(__file__).resolve().parent
TWO_HOSTS = HERE.parents[1] / "scripts/two-hosts"
HOSTS = "10.77.0.1:2,10.77.0.2:2"
REMOTE = os.environ["REMOTE"]
HAS_NAMESPACES = run(TWO_HOSTS, "true").returncode == 0
needs_namespaces = pytest.mark.skipif(not HAS_NAMESPACES, reason="network namespaces may not be made here")
line = functools.partial(line_of, HERE / "endings.cpp")


def launcher(way):
    if way == "tcp":
        return ["env", "TILEPOD_TRANSPORT=tcp", TILEPOD, "run", "-n", 4]
    command = [TILEPOD, "run", "-n", 4] if way == "tilepod" else [*MPIRUN[way], "-np", 4]
    if not HAS_NAMESPACES:
        return ["env", "TILEPOD_TRANSPORT=tcp", *command]
    return [
        TWO_HOSTS,
        *command,
        *{"tilepod": ["--hosts", "10.77.0.1,10.77.0.2"], "mpich": ["-hosts", HOSTS], "openmpi": ["-H", HOSTS]}[way],
    ]


def survivors():
    """Processes that work in this test's folder."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cwd").readlink() == Path.cwd() and int(process.name) != os.getpid():
                found.append((process / "comm").read_text())
        except OSError:
            continue
    return found


@functools.cache
def through_shared_memory():
    lines = sorted(output_of(TILEPOD, "run", "-n", 4, REMOTE, "instructions").splitlines())
    assert (len(lines), [one for one in lines if "zeros" in one]) == (4 * 14, [])
    return lines


@pytest.mark.parametrize("way", ["tcp", "tilepod", "mpich", "openmpi"])
def test_every_instruction_gives_what_it_does_through_shared_memory(way):
    assert sorted(output_of(*launcher(way), REMOTE, "instructions").splitlines()) == through_shared_memory()


def test_the_fused_operator():
    assert "verified: 0 wrong" in output_of(
        *launcher("tilepod"), Path(os.environ["EXAMPLES"], "gemm_allreduce"), "700x600x300"
    )


def test_sums_have_the_bits_that_they_have_on_one_host():
    at_home = output_of(TILEPOD, "run", "-n", 4, REMOTE, "sums").split()[1]
    assert output_of(*launcher("tilepod"), REMOTE, "sums").split() == ["2" if HAS_NAMESPACES else "1", at_home] * 4


@pytest.mark.parametrize("way", ["tcp", "tilepod"])
def test_messages_go_round_the_hosts(way):
    assert output_of(*launcher(way), REMOTE, "messages") == ""


def test_only_a_job_that_needs_the_network_starts_it():
    assert output_of(TILEPOD, "run", "-n", 4, REMOTE, "threads").split() == ["0"] * 4
    assert output_of(*launcher("tilepod"), REMOTE, "threads").split() == ["1"] * 4


@needs_namespaces
def test_ranks_on_one_host_keep_shared_memory():
    assert output_of(*launcher("tilepod"), REMOTE, "neighbour") == ""


@pytest.mark.parametrize("way", ["tcp", "tilepod"])
@pytest.mark.parametrize(
    ("mode", "status", "message"),
    [
        (
            "plain",
            3,
            rf"endings.cpp:{line('plain')}: a plain pointer cannot reach .* on rank 0",
        ),
        (
            "deadlock",
            3,
            rf"deadlock: .*rank 0, .*rank 3, block 0 of wait_for, \S*endings.cpp:{line('wait')}",
        ),
        ("killed", 1, r"rank 3 (was killed|has crashed, was killed)"),
        ("fails", 1, r"rank 3 exited with status 3"),
    ],
)
def test_ending(way, mode, status, message):
    files = set(Path("/dev/shm").iterdir())
    result = run(*launcher(way), REMOTE, mode)
    assert (result.returncode, bool(re.search(message, result.stderr, re.S))) == (status, True), result.stderr
    assert (survivors(), {file for file in set(Path("/dev/shm").iterdir()) - files if "tilepod" in file.name}) == (
        [],
        set(),
    )


def test_a_late_host_is_no_deadlock_and_exhausts_no_poll():
    assert output_of(*launcher("tilepod"), REMOTE, "late") == ""


@needs_namespaces
def test_a_cut_link_ends_the_job():
    two_hosts, *command = launcher("tilepod")
    script = 'timeout 60 sh -c "until [ -e started ]; do sleep 0.1; done; ip link set wire down" & exec timeout 60 "$@"'
    result = run(two_hosts, "sh", "-c", script, "sh", *command, REMOTE, "endless")
    assert result.returncode == 1
    assert re.search(r"rank [23] has crashed, was killed or cannot be reached from rank [01]", result.stderr)
    eventually(lambda: not survivors())  # the other host's ranks notice the cut in their own time


@pytest.mark.parametrize("command", ["check", "profile"])
def test_check_and_profile_say_why_they_refuse(command):
    results = [
        run(TILEPOD, command, "-n", 2, "--hosts", "localhost", REMOTE, "threads"),
        run(TILEPOD, command, "-n", 2, REMOTE, "threads", TILEPOD_TRANSPORT="tcp"),
    ]
    if HAS_NAMESPACES:
        results.append(run(TWO_HOSTS, TILEPOD, command, *launcher("mpich")[1:], REMOTE, "threads"))
    for result in results:
        assert (result.returncode, "in one order through shared memory" in result.stderr) == (2, True), result.stderr


def test_mpich_over_tcp_always_ends():
    for _ in range(10):
        assert (
            output_of(
                TILEPOD, "run", "-n", 3, REMOTE, "none", UCX_TLS="tcp,self", UCX_NET_DEVICES="lo", MPIR_CVAR_NOLOCAL=1
            )
            == ""
        )


@pytest.mark.parametrize(
    ("flags", "variables", "message"),
    [
        (["--hosts", "localhost"], {}, "--hosts needs -n"),
        (["-n", 2, "--hosts", "a;b"], {}, "--hosts has 'a;b', but takes NAME or NAME:RANKS"),
        (["-n", 2], {"TILEPOD_TRANSPORT": "udp"}, "TILEPOD_TRANSPORT is 'udp', but must be auto, tcp or hosts"),
    ],
)
def test_refusal(flags, variables, message):
    result = run(TILEPOD, "run", *flags, REMOTE, "none", **variables)
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr
