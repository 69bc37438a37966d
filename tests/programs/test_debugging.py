"""--poison and --gdb."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from harness import SAMPLES, place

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


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_gdb_breaks_on_one_block_and_prints_its_values(compiler, monkeypatch):
    monkeypatch.setenv("TILEPOD_CXX", compiler)
    commands = ["p corner", "p tile", "p wide", "p fractals", "set print elements 0", "p fractals", "continue"]
    stop = ["--gdb", 1, "--break", place("printing.cpp", "loaded"), "--block", 2]
    done = run("-n", 2, *stop, *(f"--ex={command}" for command in commands), SAMPLES / "printing.cpp")
    assert (done.returncode, done.stdout.count("hit Breakpoint")) == (0, 1), done.stderr
    (frame,) = [line for line in done.stdout.splitlines() if line.startswith("#")]
    assert re.match(r"#0 +show<.*> \[rank 1, block 2, vector 0] \(values=0x\w+, rows=2, scale=1.25\)", frame)
    corner, tile, wide, corners, whole = (
        [line.split() for line in value.split("[Inferior")[0].splitlines() if not line.startswith("[")]
        for value in re.split(r"^\$\d = ", done.stdout, flags=re.M)[1:]
    )
    assert corner[1:] == tile[1:] == [["2.5", "3.5", "4.5"], ["34.5", "35.5", "36.5"]]
    assert (wide, corners[-1][-2:]) == ([["-2.5"]], ["...", "1023.5"])
    assert [float(text) for row in whole[1:33] for text in row] == [at + 0.5 for at in range(32 * 32)]


def test_gdb_prints_tiles_whose_loads_are_deferred():
    commands = (f"--ex={command}" for command in ["set print elements 0", "p fractals", "p turned"])
    done = run("--gdb", 0, "--break", place("printing.cpp", "moved"), *commands, SAMPLES / "printing.cpp")
    rows = [line.split() for line in done.stdout.splitlines() if len(line.split()) == 64]
    assert rows == 2 * [[str(8 * row + col) for col in range(64)] for row in range(64)], done.stdout + done.stderr


def test_gdb_prints_a_tensor_of_ascend_c():
    source = Path(__file__).parents[2] / "examples/9_ascend_c.asc"
    line = next(number for number, line in enumerate(source.read_text().splitlines(), 1) if "SwiGLU(" in line)
    done = run(
        "--gdb", 0, "--break", f"{source.name}:{line}", "--block", 0, "--ex", "p both", "--ex", "p gates", source
    )
    assert re.search(r"LocalTensor of 512x8 float\n( +2){8}\n", done.stdout), done.stdout + done.stderr
    assert re.search(r"1x8 float\n +-5 +-4.9 ", done.stdout)


def test_a_fault_behind_a_breakpoint_still_fails_the_run():
    done = run("-n", 2, "--gdb", 1, "--break", f"debugging.cpp:{line_marked('stores')}", SOURCE, "overrun")
    assert (done.returncode, "out of bounds" in done.stderr) == (3, True)
