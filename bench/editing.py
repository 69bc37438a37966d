"""From saving a small kernel to its verdict."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from measuring import Build, Row, best_of, milliseconds, wall_seconds

ROOT = Path(__file__).parents[1]
KERNELS: dict[str, tuple[str, list[object]]] = {
    "a small PTO kernel": ("bench/small_kernel.cpp", []),
    "PTO on two ranks": ("examples/2_signal.cpp", ["-n", 2]),
    "a small Ascend C kernel": ("examples/9_ascend_c.asc", []),
}


def seconds_after_saving(build: Build, source: Path, flags: list[object], cache: Path | None) -> float:
    source.write_text(f"// {os.urandom(4).hex()}\n{source.read_text()}")
    with tempfile.TemporaryDirectory() as empty:
        return wall_seconds(["env", f"XDG_CACHE_HOME={cache or empty}", build.tilepod, "check", *flags, source])


def editing(build: Build) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "examples/common", Path(folder, "common"))
        for work, (original, flags) in KERNELS.items():
            check = partial(seconds_after_saving, build, Path(shutil.copy(ROOT / original, folder)), flags)
            edited, first = best_of(partial(check, Path(folder, "cache")), partial(check, None), rounds=6)
            yield Row(
                f"check of {work}, after an edit",
                milliseconds(edited),
                f"{milliseconds(first)}, with an empty cache",
                f"{edited / first:.2f}x the time",
            )
