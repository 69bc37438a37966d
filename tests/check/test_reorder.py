"""run --reorder lets bugs show, and leaves correct programs alone."""

import re
import subprocess

import pytest
from checking import HERE, PATTERNS, TILEPOD
from test_patterns import EXPECTED

SEEDS = range(8)
BUGS = re.findall(r"UNLESS\((\w+), (?!\.\.\.)", (HERE / "omissions.cpp").read_text())


def run(*arguments):
    command = [TILEPOD, "run", "--timeout", 100, *arguments]
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=600)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    built = tmp_path_factory.mktemp("reorder") / "omissions"
    subprocess.run([TILEPOD, "cc", HERE / "omissions.cpp", "-o", built], check=True)
    return built


def outputs(program, omitted, seeds=SEEDS):
    return [run("--reorder", "--seed", seed, program, omitted).stdout for seed in seeds]


@pytest.mark.parametrize("bug", BUGS)
def test_a_bug_that_a_plain_run_hides_shows_repeatably(program, bug):
    assert run(program, bug).stdout.startswith("right")
    reordered = outputs(program, bug)
    assert any(output.startswith("wrong") for output in reordered)
    assert outputs(program, bug) == reordered


def test_the_whole_program_is_right_under_every_seed(program):
    assert set(outputs(program, "nothing", range(100))) == {run(program, "nothing").stdout}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_mended_pattern_ends_well(name):
    for seed in (0, 3, 5, 6):
        done = run("--reorder", "--seed", seed, PATTERNS, name, "mended")
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("command", [["run"], ["run", "--reorder"], ["check"], ["profile"]], ids=" ".join)
def test_a_wait_may_come_before_its_set(program, command):
    done = subprocess.run([TILEPOD, *command, program, "order_of_set_and_wait"], capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()[0]) == (0, "right"), done.stderr
