"""Deletes each synchronising statement of some programs in turn, and tries `check --fix` and `run --reorder` on it."""

import argparse
import json
import re
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deletion_subjects import Subject, own_subjects
from measuring import CPUS

SEEDS = 8
WITHIN_A_CORE = (
    r"(?:set|wait)_flag|(?:Set|Wait)Flag|pipe_barrier|PipeBarrier|dsb|dcci|finish_transfers|aclshmem_quiet"
    r"|\w+\.(?:EnQue|publish|take|hand_over|release|finish)"
)
BETWEEN_CORES = (
    r"TWAIT|TNOTIFY|SYNCALL|SyncAll|CrossCore\w+|wait_for|await_\w+|(?:set|add_to)_signal|barrier\.wait|team\.barrier"
    r"|Agreement|\w+_\.order|aclshmemx?_(?:barrier|signal)\w*"
)
STATEMENT = re.compile(
    rf"(?:(?<=[;{{}})\n])|(?<=else))\s*((?:\w+::)*(?:({WITHIN_A_CORE})|{BETWEEN_CORES})(?:<[^;(]*>)?\([^;{{]*\);)"
)


@dataclass(frozen=True)
class Deletion:
    subject: Subject
    file: Path
    start: int
    end: int
    name: str
    is_within_a_core: bool


@dataclass(frozen=True)
class Original:
    predicted_time: float
    findings: Counter[tuple[str, str]]


@dataclass
class Result:
    deletion: Deletion
    is_flagged: bool = False
    is_shown: bool = False
    cost: float | None = None  # the mended program's predicted time over the original's


class Copy:
    """A subject's files in a folder of their own."""

    def __init__(self, tilepod: Path, subject: Subject, folder: str) -> None:
        self.tilepod, self.subject, self.folder = tilepod, subject, Path(folder)
        shutil.copytree(subject.folder, folder, dirs_exist_ok=True)
        self.build_command = f'PATH={shlex.quote(str(tilepod.parent))}:$PATH; eval "$(tilepod env)"; {subject.build}'

    def shell(self, command: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(command, shell=True, cwd=self.folder, capture_output=True, text=True, errors="replace")

    def build(self) -> None:
        if (done := self.shell(self.build_command)).returncode != 0:
            raise SystemExit(f"{self.subject.name} does not build:\n{done.stderr}")

    def is_right(self, *options: str) -> bool:
        """Also keeps the seconds that it took and what it printed."""
        words = [str(self.tilepod), *options, "--timeout", "300", *self.subject.run.split()]
        start = time.perf_counter()
        with (self.folder / "printed").open("w") as printed:
            status = subprocess.run(words, cwd=self.folder, stdout=printed, stderr=printed).returncode
        self.seconds = time.perf_counter() - start
        return status == 0 and self.shell(self.subject.verify).returncode == 0

    def passes_reordered(self) -> bool:
        return all(self.is_right("run", "--reorder", "--seed", str(seed)) for seed in range(SEEDS))

    def report(self, command: str, *options: str) -> Any:
        self.is_right(command, *options, "--json", f"{command}.json")
        return json.loads((self.folder / f"{command}.json").read_text())

    def findings(self, *options: str) -> Counter[tuple[str, str]]:
        return Counter((one["kind"], one["sites"][0]["op"]) for one in self.report("check", *options)["findings"])

    def predicted_time(self) -> float:
        return float(sum(kernel["time_us"] for kernel in self.report("profile")["kernels"]))


def deletions_in(subject: Subject) -> Iterator[Deletion]:
    for file in sorted(file for pattern in subject.files for file in subject.folder.glob(pattern)):
        text = file.read_text()
        for found in STATEMENT.finditer(text):
            line = text.count("\n", 0, found.start(1)) + 1
            name = f"{subject.name} {file.name}:{line} {' '.join(found[1].split())}"
            yield Deletion(subject, file.relative_to(subject.folder), *found.span(1), name, found[2] is not None)


def try_original(tilepod: Path, subject: Subject, seeds: int) -> Original:
    with tempfile.TemporaryDirectory() as folder:
        copy = Copy(tilepod, subject, folder)
        copy.build()
        passed, reordered, plain = 0, [], []
        for seed in range(seeds):
            passed += copy.is_right("run", "--reorder", "--seed", str(seed))
            reordered.append(copy.seconds)
            if seed < SEEDS and copy.is_right("run"):
                plain.append(copy.seconds)
        slowdown = statistics.mean(reordered) / statistics.mean(plain)
        print(f"{subject.name} passes {passed} of {seeds} seeds, at {slowdown:.1f}x the time of run", flush=True)
        return Original(copy.predicted_time(), copy.findings())


def try_deletion(tilepod: Path, deletion: Deletion, original: Original) -> Result:
    result = Result(deletion)
    with tempfile.TemporaryDirectory() as folder:
        copy = Copy(tilepod, deletion.subject, folder)
        text = (copy.folder / deletion.file).read_text()
        before, behind = text[: deletion.start], text[deletion.end :]
        needs_body = re.search(r"(\)|else) *$", before) or re.search(r"\n *(if|for|while)\b.*\)\s*$", before)
        (copy.folder / deletion.file).write_text(before + ("{}" if needs_body else "") + behind)
        copy.build()
        fix = ["--fix", "fix.diff", "--build", copy.build_command] if deletion.is_within_a_core else []
        result.is_flagged = not copy.findings(*fix) <= original.findings
        if not result.is_flagged:
            return result
        result.is_shown = not copy.passes_reordered()
        if fix and (copy.folder / "fix.diff").stat().st_size > 0 and copy.shell("patch -p0 < fix.diff").returncode == 0:
            copy.build()
            if copy.findings() <= original.findings and copy.passes_reordered():
                result.cost = copy.predicted_time() / original.predicted_time
    return result


def line_for(result: Result) -> str:
    if not result.is_flagged:
        return f"{result.deletion.name}  not flagged"
    mended = f", mended at {result.cost:.3f}" if result.cost else ", NOT MENDED"
    shown = "shown" if result.is_shown else "NOT SHOWN"
    return f"{result.deletion.name}  {shown}{mended if result.deletion.is_within_a_core else ''}"


def summary_of(results: list[Result]) -> str:
    flagged = [result for result in results if result.is_flagged]
    local = [result for result in flagged if result.deletion.is_within_a_core]
    costs = [result.cost for result in local if result.cost]
    return (
        f"{len(results)} deletions, {len(flagged)} flagged\n"
        f"--fix mends {len(costs)} of the {len(local)} within a core or before a signal, at a median of "
        f"{statistics.median(costs or [0]):.3f} of the original's predicted time and at most {max(costs or [0]):.3f}\n"
        f"--reorder shows {sum(result.is_shown for result in flagged)} of {len(flagged)} within {SEEDS} seeds"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tilepod", type=Path)
    parser.add_argument("--subjects", type=Path, help="a JSON list of further programs, with the fields of Subject")
    parser.add_argument("--only", default="", help="a regular expression for the deletions' names")
    parser.add_argument("--seeds", type=int, default=100, help="of --reorder, for the programs as they are")
    options = parser.parse_args()
    tilepod = options.tilepod.absolute()
    others = json.loads(options.subjects.read_text()) if options.subjects else []
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(CPUS) as pool:
        subjects = own_subjects(Path(folder)) + [Subject(folder=Path(one.pop("folder")), **one) for one in others]
        deletions = [one for subject in subjects for one in deletions_in(subject) if re.search(options.only, one.name)]
        originals = {
            subject.name: try_original(tilepod, subject, options.seeds)
            for subject in subjects
            if any(one.subject is subject for one in deletions)
        }
        results = []
        for result in pool.map(lambda one: try_deletion(tilepod, one, originals[one.subject.name]), deletions):
            print(line_for(result), flush=True)
            results.append(result)
    print(summary_of(results))


if __name__ == "__main__":
    main()
