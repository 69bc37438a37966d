"""Machines that lack something: each case works, or its message names the cause."""

import os
import shutil
import sysconfig
from pathlib import Path

import pytest
from harness import SAMPLES, TILEPOD, output_of, ranks_program, ring_lines, run
from machines import ROOT, UNSHARE, needs_namespaces, with_empty_folders

LIMITS = os.environ["LIMITS"]
ONE_DEVICE = SAMPLES / "small.cpp"
MANY_RANKS = ROOT / "examples/1_put.cpp"
MULTIARCH = sysconfig.get_config_var("MULTIARCH")


def path_of(*programs):
    Path("bin").mkdir()
    for program in programs:
        Path("bin", program).symlink_to(shutil.which(program))
    return Path("bin").resolve()


def assert_refused(result, words):
    assert (result.returncode, words in result.stderr) == (2, True), result.stderr


@needs_namespaces
@pytest.mark.parametrize(("size", "ranks"), [("64m", 32), ("64k", 4)])
@pytest.mark.parametrize("mpi", ["mpich", "openmpi"])
def test_a_small_dev_shm(mpi, size, ranks):
    command = [*with_empty_folders("/dev/shm", size=size), TILEPOD, "run", "-n", ranks, ranks_program(mpi), "ring"]
    assert sorted(output_of(*command).splitlines()) == ring_lines(ranks)


@pytest.mark.parametrize(
    "arguments",
    [
        ["check", "--json", "/dev/full", LIMITS, "sum"],
        ["profile", "--html", "/dev/full", LIMITS, "sum"],
        ["tune", "--shape", "64x64x64", "--json", "/dev/full"],
    ],
)
def test_a_report_on_a_full_disk(arguments):
    assert_refused(run(TILEPOD, *arguments), "cannot write '/dev/full': No space left on device")


def test_output_on_a_full_disk():
    assert_refused(run("sh", "-c", '"$0" env >/dev/full', TILEPOD), "No space left on device")


@needs_namespaces
@pytest.mark.parametrize(
    ("variable", "arguments", "words"),
    [
        ("TMPDIR", ["run", ONE_DEVICE], "No space left on device"),
        ("XDG_CACHE_HOME", ["run", ONE_DEVICE], "No space left on device"),
        ("UNUSED", ["golden", "allreduce", "-o", "disk/golden"], "the disk of disk/golden has 8192 free"),
    ],
)
def test_a_folder_on_a_full_disk(variable, arguments, words):
    disk = Path("disk").resolve()
    disk.mkdir()
    assert_refused(run(*with_empty_folders(disk, size="8k"), TILEPOD, *arguments, **{variable: disk}), words)


def test_no_compiler():
    assert_refused(run(TILEPOD, "run", ONE_DEVICE, PATH=path_of(), TILEPOD_CXX=""), "install the package g++")
    assert output_of(TILEPOD, "run", LIMITS, "sum", PATH="bin") == ""


def test_no_launcher():
    path = path_of()
    assert run(TILEPOD, "run", "-n", 2, LIMITS, "sum", PATH=path).returncode == 0
    across_hosts = run(TILEPOD, "run", "-n", 2, "--hosts", "localhost", LIMITS, "sum", PATH=path)
    assert_refused(across_hosts, "install the package mpich")


@needs_namespaces
def test_no_mpi():
    libraries = f"/usr/lib/{MULTIARCH}"
    Path("changes").mkdir()
    script = f"""mount -t tmpfs none /usr/include/{MULTIARCH}/mpich && mount -t tmpfs none changes && cd changes &&
      mkdir upper work &&
      mount -t overlay -o lowerdir={libraries},upperdir=upper,workdir=work none {libraries} || exit 77
      rm {libraries}/libmpich.so* && exec "$@" """
    without_mpi = [*UNSHARE, "sh", "-c", script, "sh"]
    if run(*without_mpi, "true").returncode == 77:
        pytest.skip("overlays may not be mounted here")
    assert run(*without_mpi, TILEPOD, "check", ONE_DEVICE).returncode == 0
    assert "ASCEND_HOME_PATH" in output_of(*without_mpi, TILEPOD, "env")
    assert_refused(run(*without_mpi, TILEPOD, "run", MANY_RANKS), "install the package libmpich-dev")
