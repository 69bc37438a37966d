"""Kernels keep their source lines, however their binary came to be loaded."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from harness import TILEPOD, build, place, run

LOADS_AND_DELETES = """\
import ctypes, os, sys
library = ctypes.CDLL("./kernels.so")
os.remove("kernels.so")
os.chdir("/")
sys.exit(library.call(*map(int, sys.argv[1:])))
"""


@pytest.mark.parametrize(
    ("command", "blocks", "index", "status"),
    [("run", 1, 0, 0), ("run", 1, 1 << 18, 3), ("check", 1, 0, 0), ("check", 2, 0, 3)],
)
def test_a_library_that_python_loads_and_deletes(command, blocks, index, status):
    shutil.copy(build("library.cpp", "-fPIC", "-shared"), "kernels.so")
    result = run(TILEPOD, command, sys.executable, "-c", LOADS_AND_DELETES, blocks, index)
    assert (result.returncode, place("library.cpp", "store") in result.stderr) == (status, status != 0), result.stderr


def test_a_binary_that_another_installation_built():
    home = Path(TILEPOD).parents[1]
    for folder in "bin", "include", "share":
        shutil.copytree(home / folder, Path("other", folder))
    Path("other/lib").symlink_to(home / "lib")
    program = Path(os.environ["EXAMPLES"], "2_signal")
    ours, theirs = (run(tilepod, "profile", "-n", 2, program).stderr for tilepod in (TILEPOD, "other/bin/tilepod"))
    assert "2_signal.cpp:17  TPUT" in theirs
    assert ours == theirs
