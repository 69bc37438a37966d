"""Follows the walk-throughs of the manual, and holds them to their output."""

import os
import re
import shutil
from pathlib import Path

import pytest
from harness import TILEPOD, follow_console, output_of

ROOT = Path(__file__).resolve().parents[2]


IN_CHINESE = {
    "README.md": "README.zh-CN.md",
    "docs/checking.md": "docs/zh-CN/checking.md",
    "docs/tutorial.md": "docs/zh-CN/tutorial.md",
}


def blocks_of(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


@pytest.mark.parametrize("page", [*IN_CHINESE, *IN_CHINESE.values(), "docs/testing.md"])
def test_page(page):
    shutil.copytree(ROOT / "examples", "examples")
    Path("build").symlink_to(Path(os.environ["EXAMPLES"]).parent)
    commands = 0
    for language, block in blocks_of(page):
        if language == "console":
            path = f"{Path(TILEPOD).parent}:{os.environ['PATH']}"
            commands += follow_console(block, lambda command: "pytest" not in command, PATH=path)  # see tests/torch
        elif not page.startswith("README"):
            Path(block.split()[1]).write_text(block)
    assert commands >= 4


@pytest.mark.parametrize(("english", "chinese"), IN_CHINESE.items())
def test_a_translation_has_the_same_commands(english, chinese):
    def without_comments(page):
        return [re.sub(r" +# .*", "", block) for _, block in blocks_of(page)]

    assert without_comments(chinese) == without_comments(english)


def test_the_first_call_of_an_operator():
    Path("sum.cpp").write_text(blocks_of("docs/operators.md")[0][1])
    assert output_of(TILEPOD, "run", "-n", 8, "sum.cpp").split() == ["8"] * 8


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
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "examples/README.md"]:
        for name, anchor in re.findall(r"]\((?!https:)([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []
