"""Only a run that was seen whole and found clean is reported so."""

import json
import os
import signal
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import SAMPLES, TILEPOD, build, eventually, finish, run, started

both = pytest.mark.parametrize("command", ["check", "profile"])


def report():
    return json.loads(Path("report.json").read_text())


def observed(command, *arguments):
    return run(TILEPOD, command, "--json", "report.json", *arguments)


@both
@pytest.mark.parametrize(
    ("script", "status", "code"),
    [
        ("true", "nothing-checked", 2),
        ("false", "failed", 1),
        ('"$0" finishes; false', "failed", 1),
        ('"$0" finishes; exec sleep 600', "timeout", 3),
    ],
)
def test_a_run_that_is_not_clean(command, script, status, code):
    timeout = ["--timeout", 1] * (status == "timeout")
    result = observed(command, *timeout, "sh", "-c", script, build("host_rules.cpp"))
    assert (result.returncode, report()["status"]) == (code, status)
    assert result.stderr.splitlines()[-1].startswith(f"tilepod {command}: {status}: ")
    assert "0 errors" not in result.stderr


@both
@pytest.mark.parametrize(("mode", "status", "code"), [("finishes", "clean", 0), ("hangs", "findings", 3)])
def test_a_run_with_a_verdict(command, mode, status, code):
    assert (observed(command, build("host_rules.cpp"), mode).returncode, report()["status"]) == (code, status)
    if command == "check":
        assert report()["launches"] == 1
    elif status == "clean":
        assert (report()["total_us"], report()["data"]) == (pytest.approx(report()["kernels"][0]["time_us"]), True)


def test_a_timeout_is_not_a_deadlock():
    program = build("one_process.cpp")
    result = observed("check", "--timeout", 1, program, "host_polls_forever")
    assert (result.returncode, report()["status"], report()["findings"]) == (3, "timeout", [])
    assert "FAIL timeout" in run(TILEPOD, "sweep", "-n", 1, "--timeout", 1, program, "host_polls_forever").stdout


@both
@pytest.mark.parametrize("program", ["broken.cpp", "./missing"])
def test_the_report_of_an_earlier_run_does_not_stay(command, program):
    Path("broken.cpp").write_text("int main( {")
    assert observed(command, build("host_rules.cpp"), "finishes").returncode == 0
    assert (observed(command, program).returncode, report()["status"]) == (2, "not-built")


@both
@pytest.mark.parametrize("stage", ["build", "run"])
def test_an_interruption(command, stage):
    Path("g++").write_text("#!/bin/sh\ntouch started\nexec sleep 600\n")
    Path("g++").chmod(0o755)
    program = [SAMPLES / "small.cpp"] if stage == "build" else ["./g++"]
    with started(TILEPOD, command, "--json", "report.json", *program, TILEPOD_CXX=Path("g++").resolve()) as job:
        eventually(Path("started").exists)
        os.killpg(job.pid, signal.SIGINT)
        assert (finish(job).returncode, report()["status"]) == (-signal.SIGINT, "interrupted")


def test_a_sweep_that_checks_nothing_or_cannot_build_is_no_pass():
    Path("broken.cpp").write_text("int main( {")
    for program, cause in ("true", "nothing-checked"), ("broken.cpp", "not-built"):
        assert run(TILEPOD, "sweep", "-n", 1, "--junit", "out.xml", program).returncode == 2
        assert ElementTree.parse("out.xml").find(".//error").get("message") == cause


@pytest.mark.parametrize(("flags", "is_told"), [([], False), (["--no-hooks"], True), (["-fsanitize=address"], True)])
def test_check_says_when_it_has_not_seen_plain_accesses(flags, is_told):
    result = run(TILEPOD, "check", "--json", "report.json", build("small.cpp", *flags), ASAN_OPTIONS="detect_leaks=0")
    words = "the plain loads and stores of answer were not seen"
    assert (words in result.stderr, words in "".join(report()["notes"])) == (is_told, is_told)


def test_a_profile_without_data_says_so():
    assert "results are wrong" in observed("profile", "--no-data", build("small.cpp")).stderr
    assert report()["data"] is False


@pytest.mark.parametrize("copies", [0, 1])
@pytest.mark.parametrize(("step", "status"), [(1, 3), (0, 0)])
def test_racing_stores_keep_their_own_values(step, status, copies):
    result = run(TILEPOD, "check", build("two_stores.cpp"), step, copies)
    assert (result.returncode, "both write the same values" in result.stderr) == (status, step == 0), result.stderr
