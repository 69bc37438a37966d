"""Follows the walk-throughs of the manual, and holds them to their output."""

import os
import re
import shutil
from pathlib import Path

import pytest
from harness import TILEPOD, run

ROOT = Path(__file__).resolve().parents[2]


def pattern_of(line):
    return ".*".join(map(re.escape, line.split("...")))


@pytest.mark.parametrize("page", ["testing.md", "tutorial.md"])
def test_page(page):
    shutil.copytree(ROOT / "examples", "examples")
    Path("build").symlink_to(Path(os.environ["EXAMPLES"]).parent)
    commands = 0
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S):
        if language != "console":
            Path(block.split()[1]).write_text(block)
            continue
        for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.M):
            result = run("sh", "-c", command, PATH=f"{Path(TILEPOD).parent}:{os.environ['PATH']}")
            assert result.returncode == 0, command + result.stdout + result.stderr
            printed = iter((result.stdout + result.stderr).splitlines())
            for line in shown.splitlines():
                assert any(re.fullmatch(pattern_of(line), other) for other in printed), line + result.stderr
            commands += 1
    assert commands >= 8
