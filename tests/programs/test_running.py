"""`tilepod run`: its options, its exit status and its cache of built sources."""

import os
import shutil
from pathlib import Path

import pytest
from harness import SAMPLES, TILEPOD, finish, output_of, ring_lines, run, started

RUN = (TILEPOD, "run")


@pytest.fixture
def compilations(monkeypatch):
    """Counts the links of a compiler that the test has put in place."""
    log = Path("links").resolve()
    log.touch()
    Path("g++").write_text(f'#!/bin/sh\ncase "$*" in *--wrap=dlsym*) echo >> "{log}";; esac\nexec g++ "$@"\n')
    Path("g++").chmod(0o755)
    monkeypatch.setenv("TILEPOD_CXX", os.path.abspath("g++"))
    return lambda: len(log.read_text())


def test_a_source_is_built_again_only_when_it_or_a_header_changes(compilations):
    source, header = Path("a folder/main.cpp"), Path("a folder/the value.h")
    source.parent.mkdir()
    source.write_text('#include <stdio.h>\n#include "the value.h"\nint main() { printf("%d", VALUE); }\n')
    header.write_text("#define VALUE 1\n")
    assert [output_of(*RUN, source), output_of(*RUN, source), compilations()] == ["1", "1", 1]
    header.write_text("#define VALUE 2\n")
    assert [output_of(*RUN, source), compilations()] == ["2", 2]
    source.write_text(source.read_text().replace("VALUE", "VALUE + 1"))
    assert [output_of(*RUN, source), compilations()] == ["3", 3]
    assert sorted(source.parent.iterdir()) == [source, header]


def test_two_jobs_share_one_build(compilations):
    with started(*RUN, SAMPLES / "small.cpp") as first, started(*RUN, SAMPLES / "small.cpp") as second:
        assert all("42" in finish(job).stdout for job in (first, second))
    assert compilations() == 1


def test_a_source_that_uses_mpi_gets_it():
    assert sorted(output_of(*RUN, "-n", 3, SAMPLES / "ranks.cpp", "ring").splitlines()) == ring_lines(3)


def test_the_chip_chooses_the_architecture_of_a_source():
    assert "on_cube cube 0 3510" in output_of(*RUN, "--chip", "950", SAMPLES / "core_kinds.asc")


def test_a_source_that_does_not_build_is_bad_input():
    Path("bad.cpp").write_text("int main() {\n  return nothing;\n}\n")
    result = run(*RUN, "bad.cpp")
    assert result.returncode == 2 and "bad.cpp:2:" in result.stderr


@pytest.mark.parametrize("ranks", [[], ["-n", 1]])
def test_arguments_reach_the_program_as_they_are(ranks):
    shutil.copy(SAMPLES / "small.cpp", "my small.cpp")
    arguments = ["-n", "5", "--help", ":", "a b", "", "$HOME;*", "--", "env", "--timeout=1", "[a,b]", "++"]
    lines = output_of(*RUN, *ranks, "my small.cpp", *arguments).splitlines()
    assert lines[1:] == [f"[{argument}]" for argument in arguments]


@pytest.mark.parametrize("ranks", ["", "-n 2"])
def test_standard_input_reaches_rank_0(ranks):
    script = f"""echo typed | "$0" run {ranks} sh -c '[ "$PMI_RANK" = 1 ] || cat'"""
    assert output_of("sh", "-c", script, TILEPOD) == "typed\n"


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["sh", "-c", "exit 3"], 1, "the program exited with status 3"),
        (["-n", 2, "sh", "-c", "exit $PMI_RANK"], 1, "rank 1 exited with status 1"),
        (["--timeout", 0.2, "sleep", 1000], 3, "timeout: the program has not finished after 0.2 s"),
        ([], 2, "a program is needed"),
        (["./missing"], 2, "cannot run './missing': there is no such file"),
        (["missing.cpp"], 2, "cannot read 'missing.cpp'"),
        ([SAMPLES / "modes.hpp"], 2, "neither executable nor a source file"),
        (["--chip", "310p", "true"], 2, "310p"),
        (["-n", 0, "true"], 2, "--ranks"),
        (["--timeout", "soon", "true"], 2, "--timeout"),
        (["--seed", 1, "true"], 2, "--count-events"),
        (["--fast", "true"], 2, "unknown option '--fast'"),
    ],
)
def test_exit_status(arguments, status, words):
    result = run(*RUN, *arguments)
    assert (result.returncode, result.stdout) == (status, "")
    assert words in result.stderr


def test_two_dashes_may_end_the_options():
    assert output_of(*RUN, "-n", 1, "--", "echo", "a", "--", "-n", "[b,c]") == "a -- -n [b,c]\n"


@pytest.mark.parametrize("stray", ["--fast", "chek"])
@pytest.mark.parametrize("command", ["run", "check", "profile", "sweep"])
def test_a_stray_word_before_the_subcommand_is_refused(stray, command):
    result = run(TILEPOD, stray, command, "echo", "ran")
    assert (result.returncode, result.stdout) == (2, "")
    assert f"not expected: {stray}" in result.stderr
