"""Each symptom of a faulty kernel gets its diagnosis, from `compare` or from `check`."""

import re
from pathlib import Path

import pytest
from arrays import Golden, compare, diagnoses
from harness import TILEPOD, build, run


def run_sum(command, fault):
    Golden("allreduce", "-n", 3, "--count", 1100)
    return run(TILEPOD, command, "-n", 3, "--poison", build(Path(__file__).with_name("faulty_sum.cpp"), "-xcce"), fault)


def test_the_correct_twin():
    assert "0 errors, 0 warnings" in run_sum("check", "none").stderr
    assert compare("golden", "golden").returncode == 0


@pytest.mark.parametrize(
    ("fault", "names"),
    [
        ("wrong_address", {"all-zeros"}),
        ("reads_unwritten", {"uninitialised"}),
        ("drops_tail", {"tail-tiles", "zeros"}),
        ("scales_up", {"nan-or-inf"}),
        ("rounds_coarsely", {"imprecise"}),
        ("skips_peer", {"missing-share"}),
    ],
)
def test_compare(fault, names):
    assert run_sum("run", fault).returncode == 0
    assert diagnoses(compare("golden", "golden")) == names


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        ("signals_itself", "deadlock"),
        ("reads_unwritten", "uninitialized"),
        ("keeps_signal", "signal-residue"),
        ("keeps_line", "stale-read"),
    ],
)
def test_check(fault, kind):
    assert kind in re.findall(r"\[([\w-]+)\]$", run_sum("check", fault).stderr, re.M)
