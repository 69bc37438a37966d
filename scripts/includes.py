"""Holds every #include to the table of folders in docs/architecture.md."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROW = re.compile(r"^\| ((?:`(?:include|share|src)\b[^`]*`(?:, )?)+) \|[^|]*\|([^|]*)\|$", re.MULTILINE)
INCLUDE = re.compile(r'^#\s*include [<"]([^>"]+)[>"]', re.MULTILINE)


class Layers:
    """A row is known by the last word of its first folder, and a file belongs to the deepest folder that has a row."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.row_of_folder: dict[Path, str] = {}
        self.uses: dict[str, set[str]] = {}
        for cell, uses in ROW.findall((root / "docs/architecture.md").read_text()):
            folders = [root / folder for folder in re.findall(r"`([^`]+)`", cell)]
            self.row_of_folder |= dict.fromkeys(folders, folders[0].name)
            self.uses[folders[0].name] = set(re.findall(r"\w+", uses))

    def row_of(self, file: Path) -> str | None:
        return next((self.row_of_folder[place] for place in (file, *file.parents) if place in self.row_of_folder), None)

    def included_by(self, file: Path) -> Iterator[Path]:
        for name in INCLUDE.findall(file.read_text()):
            places = (folder / name for folder in (file.parent, self.root / "include", self.root / "src"))
            yield from [place.resolve() for place in places if place.is_file()][:1]

    def complaints(self) -> Iterator[str]:
        try:
            TopologicalSorter(self.uses).prepare()
        except CycleError as error:
            yield f"the table has a cycle: {' -> '.join(error.args[1])}"
        for top in "include", "share", "src":
            for file in sorted(path for path in (self.root / top).rglob("*") if path.suffix in (".cpp", ".hpp", ".h")):
                row = self.row_of(file)
                if row is None:
                    yield f"{file.relative_to(self.root)} lies in no folder of the table"
                    continue
                for header in self.included_by(file):
                    if self.row_of(header) not in {row, *self.uses[row]}:
                        yield (
                            f"{file.relative_to(self.root)} includes {header.relative_to(self.root)}, "
                            f"but {row} may use only: {', '.join(sorted(self.uses[row]))}"
                        )
