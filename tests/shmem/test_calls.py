"""The calls give the same results in every kind of job."""

import re
from pathlib import Path

import pytest
from harness import TILEPOD, output_of, run
from programs import program, shell_loop, with_ranks

TWO_HOSTS = Path(__file__).resolve().parents[2] / "scripts/two-hosts"
needs_namespaces = pytest.mark.skipif(run(TWO_HOSTS, "true").returncode != 0, reason="they may not be made here")


def ranks_that_passed(output):
    return len(re.findall(r"PASSED  \] \d\d+ tests", output))


@pytest.mark.parametrize("ranks", [2, 3, 8])
def test_run(ranks):
    assert ranks_that_passed(output_of(TILEPOD, "run", *with_ranks(ranks, "calls"))) == ranks


def test_a_shell_loop():
    assert ranks_that_passed(output_of(*shell_loop(4, "calls"))) == 4


def test_check():
    result = run(TILEPOD, "check", "--schedules", 2, *with_ranks(3, "calls"))
    assert (result.returncode, "0 errors, 0 warnings" in result.stderr) == (0, True), result.stderr


@pytest.mark.parametrize("start", [with_ranks, shell_loop])
def test_profile(start):
    result = run(TILEPOD, "profile", "--json", "profile.json", *start(2, "calls"))
    assert (result.returncode, ranks_that_passed(result.stdout)) == (0, 2), result.stderr
    assert "gather_in_team" in Path("profile.json").read_text()


def test_through_the_network():
    assert ranks_that_passed(output_of(TILEPOD, "run", *with_ranks(3, "calls"), TILEPOD_TRANSPORT="tcp")) == 3


@needs_namespaces
def test_across_hosts():
    job = with_ranks(4, "calls", string="tcp://10.77.0.1:28765")
    assert ranks_that_passed(output_of(TWO_HOSTS, TILEPOD, "run", "--hosts", "10.77.0.1,10.77.0.2", *job)) == 4


@needs_namespaces
def test_ranks_that_are_started_by_hand_on_two_hosts():
    script = '"$0" 10.77.0.2 "$1" 2 1 "$2" & "$1" 2 0 "$2" && wait $!'
    command = ["sh", "-c", script, TWO_HOSTS, program("calls"), "tcp://10.77.0.1:28765"]
    assert ranks_that_passed(output_of(TWO_HOSTS, *command, TILEPOD_TRANSPORT="hosts")) == 2


@pytest.mark.parametrize(
    ("chip", "way"), [("910b1", "mesh"), ("910c", "ring"), ("910b1", "object"), ("910c", "object")]
)
def test_kernels_find_hccls_windows(chip, way):
    result = run(TILEPOD, "check", "--chip", chip, program("contexts"), way)
    assert (result.returncode, result.stdout.split()) == (0, ["101", "100"]), result.stderr


def test_a_context_needs_a_communicator():
    result = run(program("contexts"), "none")
    assert (result.returncode, "GetHcclContext: the device had no communicator" in result.stderr) == (3, True)
