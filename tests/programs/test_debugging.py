"""--poison and --gdb."""

import os
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent / "samples/debugging.cpp"


def run(*arguments):
    command = [os.environ["TILEPOD"], "run", *map(str, arguments)]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300)


def line_marked(word):
    return next(number for number, line in enumerate(SOURCE.read_text().splitlines(), 1) if line.endswith(f"// {word}"))


def test_poison_fills_tiles_and_memory_with_nan():
    assert run(SOURCE, "fresh").stdout == "tile 0, memory 0\n"
    assert run("--poison", SOURCE, "fresh").stdout == "tile nan, memory nan\n"


@pytest.mark.parametrize("mode, mark, message", [("overrun", "stores", "out of bounds"), ("hang", "waits", "deadlock")])
def test_gdb_shows_the_block(mode, mark, message):
    done = run("-n", 2, "--gdb", 1, SOURCE, mode)
    assert done.returncode == 3
    assert message in done.stderr
    frames = [line for line in done.stdout.splitlines() if line.startswith("#")]
    assert any(frame.endswith(f"debugging.cpp:{line_marked(mark)}") for frame in frames), done.stdout + done.stderr


def test_gdb_leaves_a_correct_program_alone():
    assert run("-n", 2, "--gdb", 1, SOURCE, "fresh").returncode == 0


def test_gdb_needs_a_rank_of_the_job():
    done = run("-n", 2, "--gdb", 2, SOURCE, "fresh")
    assert (done.returncode, done.stderr) == (2, "tilepod: --gdb 2 names no rank; -n 2 gives ranks 0 to 1\n")
