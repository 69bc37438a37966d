"""Makes each piece of synchronisation in a source removable at run time, so that one build serves all its mutants."""

import re
import subprocess
from collections import Counter
from dataclasses import dataclass

from checking import TILEPOD

PIPES = {"PIPE_S": 0, "PIPE_V": 1, "PIPE_M": 2, "PIPE_MTE1": 3, "PIPE_MTE2": 4, "PIPE_MTE3": 5, "PIPE_FIX": 10}
FLAG = re.compile(r"\b(?:set|wait)_flag\((\w+), (\w+),.*?\);")
DOUBLE_BUFFER = re.compile(r"PingPong<(PIPE_\w+), (PIPE_\w+)[,>]")
STATEMENT = re.compile(
    r"(?<![\w:.])(?:\w+::)*(?:pipe_barrier|dsb|dcci|wait_for|TWAIT|await_signal|finish_transfers|SYNCALL<.*?>"
    r"|CrossCoreWaitFlag|barrier\.(?:wait|leave)|agreement\.meet|team\.barrier|Agreement|\w+_\.order)\((?!const ).*?\);"
)
SWITCH = """
#pragma once
#include <cstdlib>
inline bool is_removed(long number) {
  static const long removed = std::atol(std::getenv("MUTANT"));
  return number == removed;
}
"""


@dataclass(frozen=True)
class Mutant:
    file: str
    removed: str
    number: int

    def __str__(self):
        return f"{self.file}: {self.removed}"


class Mutated:
    """The files below `root` that match `pattern`, and their mutants."""

    def __init__(self, root, pattern):
        self.mutants = []
        self.texts = {}
        for path in sorted(root.rglob(pattern)):
            name = str(path.relative_to(root))
            self.texts[name] = self.instrument(name, path.read_text())

    def instrument(self, name, text):
        seen = Counter()

        def switch_statement(statement):
            seen[statement[0]] += 1
            repeat = f" ({seen[statement[0]]})" if seen[statement[0]] > 1 else ""
            number = 1000 + len(self.mutants)
            self.mutants.append(Mutant(name, statement[0] + repeat, number))
            return f"is_removed({number}) ? void() : void({statement[0][:-1]});"

        # A flag goes together with its partners, which are all those between the same two pipes.
        buffers = DOUBLE_BUFFER.findall(text)
        for source, target in sorted({*FLAG.findall(text), *buffers, *(pair[::-1] for pair in buffers)}):
            if source in PIPES:
                self.mutants.append(Mutant(name, f"{source}, {target}", 16 * PIPES[source] + PIPES[target]))
        text = FLAG.sub(lambda flag: f"is_removed(16 * {flag[1]} + {flag[2]}) ? void() : {flag[0]}", text)
        return STATEMENT.sub(switch_statement, text)

    def write(self, folder, edit=lambda text: text):
        for name, text in self.texts.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(edit(text))


def compile_mutated(folder, *arguments):
    (folder / "switch.hpp").write_text(SWITCH)
    subprocess.run([TILEPOD, "cc", "-O1", "-include", "switch.hpp", "-I.", *arguments], cwd=folder, check=True)
