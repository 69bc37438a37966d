"""The check that `make lint` makes of includes can fail."""

import runpy
from pathlib import Path

import pytest
from machines import ROOT

Layers = runpy.run_path(ROOT / "scripts/includes.py")["Layers"]
TREE = {
    "docs/architecture.md": "| `src/low` | Below | |\n| `src/high` | Above | low |\n",
    "src/low/a.hpp": "#include <vector>\n",
    "src/high/b.hpp": '#include "low/a.hpp"\n',
}


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({}, ""),
        ({"src/low/a.hpp": '#include "high/b.hpp"\n'}, "src/low/a.hpp includes src/high/b.hpp"),
        ({"src/low/a.hpp": '#include "../high/b.hpp"\n'}, "src/low/a.hpp includes src/high/b.hpp"),
        ({"src/new/c.cpp": ""}, "src/new/c.cpp lies in no folder"),
        ({"docs/architecture.md": "| `src/low` | Below | high |\n| `src/high` | Above | low |\n"}, "has a cycle"),
    ],
)
def test_tree(changes, complaint):
    for name, text in (TREE | changes).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    complaints = list(Layers(Path.cwd()).complaints())
    assert [complaint in one for one in complaints] == ([True] if complaint else [])
