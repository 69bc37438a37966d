"""Runs Python programs as a user would."""

import json
import os
import sys
import textwrap
from pathlib import Path

from harness import TILEPOD, run

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
IMPORTS = "import torch, torch_npu; from launching import *\n"


def place(file, marker):
    """Of the line that ends with the comment `@marker`."""
    lines = Path(HERE, file).read_text().splitlines() if (HERE / file).exists() else Path(file).read_text().splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if line.endswith(f" @{marker}")]
    return f"{file}:{number}"


def write(text, name="script.py"):
    Path(name).write_text(IMPORTS + textwrap.dedent(text))
    return name


def with_helpers(*command, **variables):
    return run(*command, **{"PYTHONPATH": f"{os.environ['PYTHONPATH']}:{HERE}", **variables})


def python(*arguments, **variables):
    return with_helpers(sys.executable, *arguments, **variables)


def report_of(command, text, *arguments):
    """The finished process and its JSON. The command itself has to put the package on the path."""
    script = [sys.executable, write(text), *arguments]
    result = with_helpers(TILEPOD, command, "--json", "report.json", *script, PYTHONPATH=HERE)
    return result, json.loads(Path("report.json").read_text())
