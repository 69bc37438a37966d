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


@pytest.mark.parametrize(
    ("page", "least_commands"), [("README.md", 2), ("docs/testing.md", 8), ("docs/tutorial.md", 8)]
)
def test_page(page, least_commands):
    shutil.copytree(ROOT / "examples", "examples")
    Path("build").symlink_to(Path(os.environ["EXAMPLES"]).parent)
    commands = 0
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S):
        if page == "README.md" and language == "sh":
            continue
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
    assert commands >= least_commands


def test_links_lead_somewhere():
    def anchors_of(page):
        titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "examples/README.md"]:
        for name, anchor in re.findall(r"]\((?!https:)([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []
