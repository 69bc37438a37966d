"""`tilepod sweep`: its ladder, its grid, its smallest failure and its JUnit file."""

import os
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from arrays import Golden
from harness import TILEPOD, build, run


def sweep(*arguments):
    return run(TILEPOD, "sweep", *arguments)


def test_every_point_of_the_ladder_is_repeated():
    note = 'echo "$0" >> log'
    result = sweep(
        "--no-check",
        "--set",
        "size=5,a b",
        "--repeat",
        2,
        "sh",
        "-c",
        note,
        "{ranks} {blocks} {size} {seed} {{size}} ${x}",
    )
    assert Path("log").read_text().splitlines() == [
        f"{rung} {size} {seed} {{size}} ${{x}}"
        for size in ("5", "a b")
        for rung in ("1 1", "1 24", "2 24", "8 24")
        for seed in (0, 1)
    ]
    assert (result.returncode, result.stdout.count(" ok"), result.stderr) == (0, 8, "")
    assert result.stdout.split()[:4] == ["ranks=1", "blocks=1", "ranks=1", "blocks=24"]


def test_the_smallest_failure_is_named_and_can_be_repeated():
    odd = "<b>&'$(touch hacked)\""
    script = 'printf "%s \\033\\377\\357\\277\\277\\n" "$2"; test $(($0 * $1)) -lt 100'
    flags = ["--set", "size=400,60,20", "--set", f"text={odd}", "--junit", "out.xml", "--repeat", 1, "-n", "2,8"]
    command = [TILEPOD, "sweep", "--no-check", *flags, "sh", "-c", script, "{ranks}", "{size}", "{text}"]
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, errors="replace")
    assert result.returncode == 1
    assert f"1 of 6 points passed\nThe smallest that fails is ranks=2 size=60 text={odd}:" in result.stdout
    path = {"PATH": f"{Path(TILEPOD).parent}:{os.environ['PATH']}"}
    again = subprocess.run(result.stdout.splitlines()[-1], shell=True, capture_output=True, env=os.environ | path)
    assert (again.returncode, again.stdout.startswith(odd.encode()), Path("hacked").exists()) == (1, True, False)

    suite = ElementTree.parse("out.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("6", "5")
    assert suite[0].get("name") == f"ranks=2 size=400 text={odd}"
    assert odd in suite[0].find("failure").text


def test_the_checker_fails_a_point_whose_result_is_right():
    Golden("allreduce", "-n", 2)
    program = build(Path(__file__).with_name("faulty_sum.cpp"), "-xcce")
    flags = [
        "-n",
        2,
        "--repeat",
        1,
        "--set",
        "fault=none,keeps_line,signals_itself",
        "--after",
        "tilepod compare golden golden",
    ]
    result = sweep(*flags, program, "{fault}")
    assert result.returncode == 3
    assert [line.split()[1:] for line in result.stdout.splitlines()[1:4]] == [
        ["ok"],
        ["FAIL", "race"],
        ["FAIL", "deadlock"],
    ]
    assert sweep("--no-check", *flags, program, "{fault}").stdout.count(" ok") == 2


@pytest.mark.parametrize("before", [[], ["--before", "tilepod golden allreduce -n 1 --force"]])
def test_a_point_does_not_pass_on_the_output_of_the_one_before(before):
    Golden("allreduce", "-n", 1)
    script = '[ "$0" = 24 ] || cp golden/rank0_golden.bin golden/rank0_output.bin'
    flags = ["--no-check", "-n", 1, *before, "--after", "tilepod compare golden golden"]
    result = sweep(*flags, "sh", "-c", script, "{blocks}")
    assert (result.returncode, result.stdout.splitlines()[1].split()[:2]) == (1, ["ok", "FAIL"])


def test_a_point_that_never_ends_fails():
    result = sweep("-n", 1, "--timeout", 0.2, "sleep", "{ranks}000")
    assert (result.returncode, "FAIL timeout" in result.stdout) == (3, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "a program is needed"),
        (["echo", "{size}"], "{size} has no values; give --set size=A,B"),
        (["--set", "size=1", "echo"], "size has values, but the command has no {size}"),
        (["--set", "size", "echo"], "--set is 'size', but must be NAME=VALUE,VALUE"),
        (["--set", "ranks=1", "echo", "{ranks}"], "{ranks} has values already"),
        ([f"--set={name}=1,2,3,4,5,6,7,8" for name in "abcde"] + ["echo"], "at most 10000 points"),
        (["./missing"], "cannot run './missing'"),
    ],
)
def test_refusal(arguments, message):
    result = sweep(*arguments)
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr
