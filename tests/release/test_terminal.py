"""Help, progress and colour."""

import os
import re
import shlex

import pytest
from harness import TILEPOD, output_of, run

OVERFLOW = [TILEPOD, "check", "--schedules", "2", os.environ["LIMITS"], "array"]
GOLDEN = [TILEPOD, "golden", "allreduce", "--force", "-o", "golden"]
COMMANDS = re.findall(
    r"^  (\w+)  ", output_of(TILEPOD, "--help").partition("Subcommands:")[2].partition("Examples:")[0], re.M
)


def on_terminal(command, **variables):
    return run(
        "script", "-qc", shlex.join(command), "/dev/null", **{"TERM": "xterm", "NO_COLOR": ""} | variables
    ).stdout


def test_version():
    assert re.fullmatch(r"tilepod \d+\.\d+\.\d+\n", output_of(TILEPOD, "--version"))
    assert len(COMMANDS) == 16


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_whose_flags_exist(command):
    options, _, examples = output_of(TILEPOD, command, "--help").partition("Examples:")
    uses = re.findall(rf"tilepod {command}\b([^|&\n]*)", examples)
    assert uses
    assert [flag for use in uses for flag in re.findall(r" (--[\w-]+)", use) if flag not in options] == []


def test_colour_is_for_a_terminal_without_no_color():
    assert re.search(r"\x1b\[31m error:\x1b\[0m", on_terminal(OVERFLOW))
    for text in on_terminal(OVERFLOW, NO_COLOR=1), on_terminal(OVERFLOW, TERM="dumb"), run(*OVERFLOW).stderr:
        assert (" error:" in text, "\x1b" in text) == (True, False)


@pytest.mark.parametrize(("command", "progress"), [(OVERFLOW, "schedule 2 of 2"), (GOLDEN, "\x1b[K")])
def test_progress_is_for_a_terminal(command, progress):
    assert progress in on_terminal(command)
    assert progress not in run(*command).stderr
