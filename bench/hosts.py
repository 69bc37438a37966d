"""Times tilepod and its peers between two network namespaces."""

import math
import re
from functools import partial
from pathlib import Path

from allreduce import LAUNCHERS
from measuring import Build, best_of, output_of, timings_of

BYTES = 16 << 20
TWO_HOSTS = Path(__file__).resolve().parent.parent / "scripts/two-hosts"


def hosts_for(ranks: int) -> str:
    return f"10.77.0.1:{ranks // 2},10.77.0.2:{ranks // 2}"


def tilepod_seconds(build: Build, ranks: int, name: str) -> float:
    command = [build.tilepod, "run", "-n", ranks, "--hosts", hosts_for(ranks), build.folder / "bench/across_hosts"]
    return timings_of([TWO_HOSTS, *command])[name]


def perftest_seconds(test: str, size: int) -> float:
    """For BYTES at its bandwidth."""
    client = f"ucx_perftest 10.77.0.2 -t {test} -s {size} -n {20 * BYTES // size} -w 5 -f"
    script = f'nsenter -t "$SECOND_HOST" -n -m ucx_perftest >/dev/null & sleep 0.5; {client}'
    microseconds_each = re.findall(
        r"^\s*\d+\s+[\d.]+\s+[\d.]+\s+([\d.]+)", output_of([TWO_HOSTS, "sh", "-c", script]), re.M
    )
    return float(microseconds_each[-1]) / 1e6 * BYTES / size


def put_seconds(build: Build) -> dict[str, float]:
    sides = {"tilepod": partial(tilepod_seconds, build, 2, "put")}
    for test in "tag_bw", "ucp_am_bw", "ucp_put_bw":
        for size in 256 << 10, 1 << 20, BYTES:
            sides[f"ucx_perftest {test} of {size >> 10} KiB"] = partial(perftest_seconds, test, size)
    return dict(zip(sides, best_of(*sides.values(), rounds=2), strict=True))


def allreduce_seconds_across(build: Build, ranks: int) -> dict[str, float]:
    def theirs(mpi: str) -> float:
        # By itself MPICH may hang in MPI_Finalize, when it has printed its time, or crawl with more ranks than CPUs.
        program = [build.folder / f"bench/mpi_allreduce.{mpi}", BYTES, 10]
        command = [TWO_HOSTS, "timeout", 8, *LAUNCHERS[mpi], "-n", ranks, "-host", hosts_for(ranks), *program]
        times = re.findall(rf"{BYTES} (\S+)", output_of(["sh", "-c", '"$@" || true', "sh", *command]))
        return float(times[0]) if times else math.inf

    sides = {
        "tilepod": partial(tilepod_seconds, build, ranks, "allreduce"),
        "Open MPI": partial(theirs, "openmpi"),
        "MPICH": partial(theirs, "mpich"),
    }
    return dict(zip(sides, best_of(*sides.values()), strict=True))
