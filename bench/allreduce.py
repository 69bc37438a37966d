"""Times a float AllReduce by tilepod's operator and by both MPIs."""

import json
import tempfile
from functools import partial
from pathlib import Path

from measuring import CPUS, Build, best_of, output_of, timings_of

LAUNCHERS: dict[str, list[object]] = {
    "openmpi": ["mpiexec.openmpi", "--allow-run-as-root", "--oversubscribe", "--mca", "mpi_yield_when_idle", 1],
    "mpich": ["mpiexec.mpich"],
}


def allreduce_seconds(build: Build, ranks: int, size: int) -> dict[str, float]:
    launches = max(4, min(2000, (256 << 20) // size // ranks))

    def ours(memory: str) -> float:
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder, "report.json")
            sizes = ["-g", ranks, "-b", size, "-e", size, "-n", launches, "-w", 2, "-z", 1]
            output_of([build.tilepod, "bench", "allreduce", *sizes, "--memory", memory, "--json", report])
            return float(json.loads(report.read_text())["rows"][0]["time_us"]) / 1e6

    def theirs(mpi: str) -> float:
        # MPICH never yields, so with more ranks than CPUs a call takes whole time slices.
        count = 2 if mpi == "mpich" and ranks > CPUS else launches
        program = build.folder / f"bench/mpi_allreduce.{mpi}"
        return timings_of([*LAUNCHERS[mpi], "-n", ranks, program, size, count])[str(size)]

    sides = {
        "window": partial(ours, "window"),
        "device": partial(ours, "device"),
        "Open MPI": partial(theirs, "openmpi"),
        "MPICH": partial(theirs, "mpich"),
    }
    return dict(zip(sides, best_of(*sides.values()), strict=True))
