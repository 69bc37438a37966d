"""Runs programs and takes their time and memory."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[object]
ROUNDS = 3
CPUS = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Build:
    folder: Path
    torch_home: Path

    @property
    def tilepod(self) -> Path:
        return self.folder / "bin/tilepod"


@dataclass(frozen=True)
class Row:
    work: str
    tilepod: str
    peer: str
    result: str


def speed_row(work: str, ours: float, theirs: float, peer: str, show: Callable[[float], str]) -> Row:
    return Row(work, show(ours), f"{show(theirs)}, {peer}", f"{theirs / ours:.2f}x the speed")


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.0f} ms"


def output_of(command: Command, environment: Mapping[str, str] | None = None) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(
        words, env={**os.environ, **(environment or {})}, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(words)} ended with status {done.returncode}:\n{done.stdout}")
    return done.stdout


def timings_of(command: Command, environment: Mapping[str, str] | None = None) -> dict[str, float]:
    lines = (line.split() for line in output_of(command, environment).splitlines())
    return {name: float(seconds) for name, seconds in lines}


def wall_seconds(command: Command) -> float:
    start = time.perf_counter()
    output_of(command)
    return time.perf_counter() - start


def best_of(*sides: Callable[[], float], rounds: int = ROUNDS) -> list[float]:
    """The sides take turns, so that a slow spell of the machine hits them alike."""
    results = [[side() for side in sides] for _ in range(rounds)]
    return [min(column) for column in zip(*results, strict=True)]


def family_of(process: int) -> Iterator[int]:
    yield process
    for listing in Path(f"/proc/{process}/task").glob("*/children"):
        for child in listing.read_text().split():
            yield from family_of(int(child))


def proportional_bytes(process: int) -> int:
    lines = Path(f"/proc/{process}/smaps_rollup").read_text().splitlines()
    return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith("Pss:"))


def peak_bytes(command: Command, pause: float = 0.02) -> int:
    """Of all the command's processes together, with shared pages counted once."""
    peak = 0
    with subprocess.Popen(
        [str(word) for word in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as running:
        while running.poll() is None:
            with suppress(OSError):
                peak = max(peak, sum(map(proportional_bytes, family_of(running.pid))))
            time.sleep(pause)
    if running.returncode != 0:
        raise SystemExit(f"{command} ended with status {running.returncode}")
    return peak


def cost_of(command: Command) -> tuple[float, int]:
    """Seconds and peak bytes of one run, for a command that is too long to repeat."""
    start = time.perf_counter()
    peak = peak_bytes(command, pause=0.25)
    return time.perf_counter() - start, peak


@contextmanager
def loaded_machine() -> Iterator[None]:
    spinners = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(CPUS)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()
