"""Follows the walk-throughs of the manual, and holds them to their output."""

import os
import re
import shutil
from pathlib import Path

import pytest
from harness import TILEPOD, follow_console, output_of

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize(
    ("page", "least_commands"),
    [("README.md", 2), ("docs/mending.md", 5), ("docs/testing.md", 8), ("docs/tutorial.md", 8)],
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
        if "pytest" not in block:  # those are for tests/torch
            commands += follow_console(block, PATH=f"{Path(TILEPOD).parent}:{os.environ['PATH']}")
    assert commands >= least_commands


def test_the_skill_for_agents():
    Path("common").symlink_to(ROOT / "examples/common")
    Path("kernel.cpp").write_text(re.sub(r".*pipe_barrier.*\n", "", (ROOT / "examples/2_signal.cpp").read_text()))
    blocks = re.findall(r"^```console\n(.*?)^```", output_of(TILEPOD, "skill"), re.M | re.S)
    path = f"{Path(TILEPOD).parent}:{os.environ['PATH']}"
    assert sum(follow_console(block, PATH=path) for block in blocks) == 10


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
