"""Builds and runs the samples as a user would, with the `tilepod` that the variable TILEPOD names."""

import contextlib
import functools
import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

TILEPOD = os.path.abspath(os.environ["TILEPOD"])
SAMPLES = Path(__file__).resolve().parent / "samples"
HANG_SECONDS = 600

MPIRUN = {
    "mpich": ["mpirun.mpich"],
    "openmpi": ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe"],
}
BUILD_FLAGS = {"mpich": [], "openmpi": ["--mpi=openmpi"], "loaded": ["-DLOAD_MPI"]}


def launcher(way, ranks):
    """`way` is "tilepod", the name of an MPI for its plain mpirun, or "tilepod+" and such a name."""
    if way == "tilepod":
        return [TILEPOD, "run", "-n", ranks]
    mpirun = [*MPIRUN[way.removeprefix("tilepod+")], "-np", ranks]
    return [TILEPOD, "run", *mpirun] if way.startswith("tilepod+") else mpirun


@contextlib.contextmanager
def started(*command, cwd=None, **variables):
    """The command in a session of its own, like a job of a shell."""
    with subprocess.Popen(
        [str(word) for word in command],
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in variables.items()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def finish(process, seconds=HANG_SECONDS):
    stdout, stderr = process.communicate(timeout=seconds)
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr.replace(f"{SAMPLES}/", ""))


def run(*command, seconds=HANG_SECONDS, **options):
    with started(*command, **options) as process:
        return finish(process, seconds)


def output_of(*command, **options):
    """Of a command that must succeed and complain of nothing."""
    result = run(*command, **options)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


@functools.cache
def build(sample, *flags):
    program = Path(os.environ["TMPDIR"], "".join([Path(sample).stem, *flags]))
    output_of(TILEPOD, "cc", "-Wall", "-Wextra", "-Werror", *flags, SAMPLES / sample, "-o", program)
    return program


def ranks_program(mpi="mpich"):
    return build("ranks.cpp", *BUILD_FLAGS[mpi])


def line_of(sample, marker):
    """The number of the line that ends with the comment `// @marker`."""
    lines = (SAMPLES / sample).read_text().splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if line.endswith(f"// @{marker}")]
    return number


def lines_marked(source, name):
    """The numbers of the lines whose comment holds `@name`."""
    return {number for number, line in enumerate(source.read_text().splitlines(), 1) if f"@{name}" in line.split()}


def findings_of(*command):
    """Under `tilepod check`, with the finished process."""
    result = run(TILEPOD, "check", "--schedules", 3, "--json", "report.json", *command)
    return json.loads(Path("report.json").read_text())["findings"], result


def place(sample, marker):
    return f"{sample}:{line_of(sample, marker)}"


def ring_lines(ranks, value=100):
    """What the mode `ring` of ranks.cpp prints, sorted."""
    return sorted(f"rank {rank} of {ranks} got {value + (rank - 1) % ranks}" for rank in range(ranks))


def listeners(processes):
    lines = output_of("ss", "-Hltunp").splitlines()
    own = [line.split()[4] for line in lines if not set(re.findall(r"pid=(\d+)", line)).isdisjoint(processes)]
    return [(host.strip("[]"), int(port)) for host, _, port in (address.rpartition(":") for address in own)]


def eventually(condition):
    deadline = time.monotonic() + HANG_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def read_from(process, name):
    with contextlib.suppress(OSError):
        return Path("/proc", process, name).read_text(errors="replace")
    return ""


def processes_with(mark):
    """Those whose environment holds it."""
    return [process for process in os.listdir("/proc") if process.isdigit() and mark in read_from(process, "environ")]


def follow_console(block, takes=lambda command: True, **variables):
    """Runs the commands of a page's console block, and holds them to the lines that it shows. Returns their count."""
    steps = [step for step in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.M) if takes(step[0])]
    for command, shown in steps:
        result = run("sh", "-c", f"exec 2>&1; {command}", **variables)
        assert result.returncode == 0, command + result.stdout
        printed = iter(result.stdout.splitlines())
        for line in shown.splitlines():
            pattern = ".*".join(map(re.escape, line.split("...")))
            assert any(re.fullmatch(pattern, other) for other in printed), line + result.stdout
    return len(steps)
