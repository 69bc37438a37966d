"""Golden folders as NumPy reads them."""

import json
from pathlib import Path

import numpy as np
from harness import TILEPOD, output_of, run

TYPES = {"f16": "<f2", "bf16": "<u2", "f32": "<f4", "i8": "i1", "i16": "<i2", "i32": "<i4"}


def widened(array, name):
    if name == "bf16":
        return (array.view("<u2").astype("<u4") << 16).view("<f4").astype(np.float64)
    return array.astype(np.int64 if name.startswith("i") else np.float64)


def narrowed(array, name):
    """Rounds once, to the nearest and ties to even."""
    if name != "bf16":
        return array.astype(TYPES[name])
    step = 2.0 ** (np.maximum(np.frexp(array)[1], -125) - 8)
    return ((np.rint(array / step) * step).astype("<f4").view("<u4") >> 16).astype("<u2")


class Golden:
    def __init__(self, *arguments, folder="golden"):
        output_of(TILEPOD, "golden", *arguments, "-o", folder, "--force")
        self.folder = Path(folder)
        self.config = json.loads((self.folder / "config.json").read_text())

    def read(self, rank, role):
        name = self.config["golden_dtype" if role == "golden" else "dtype"]
        path = self.folder / f"rank{rank}_{role}.{self.config['format']}"
        return widened(np.load(path) if path.suffix == ".npy" else np.fromfile(path, TYPES[name]), name)

    def all(self, role):
        return [self.read(rank, role) for rank in range(self.config["ranks"])]

    def write_outputs(self, outputs):
        for rank, output in enumerate(outputs):
            narrowed(output, self.config["golden_dtype"]).tofile(self.folder / f"rank{rank}_output.bin")


def compare(*arguments):
    return run(TILEPOD, "compare", *arguments)


def diagnoses(result):
    assert result.returncode == 1, result.stdout + result.stderr
    return {line[line.rindex("[") + 1 : -1] for line in result.stdout.splitlines() if "diagnosis:" in line}
