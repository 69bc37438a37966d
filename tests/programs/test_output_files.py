"""An output option replaces only an earlier report of its kind, and that whole or not at all."""

import json
import shutil
from pathlib import Path

import pytest
from harness import SAMPLES, TILEPOD, build, output_of, run

OPTIONS = {
    "check": ["check", "--json", "{}", "./small"],
    "profile": ["profile", "--json", "{}", "./small"],
    "page": ["profile", "--html", "{}", "./small"],
    "trace": ["profile", "--trace", "{}", "./small"],
    "sweep": ["sweep", "-n", "1", "--repeat", "1", "--junit", "{}", "./small"],
    "tune": ["tune", "--shape", "16x16x16", "--json", "{}"],
    "bench": ["bench", "atomic", "--blocks", "2", "--predict", "--json", "{}"],
    "validate": ["validate", "--family", "atomics", "--json", "{}"],
    "calibrate": ["calibrate", "--chip", "950", "--family", "atomics", "--steps", "0", "-o", "{}"],
}
each_option = pytest.mark.parametrize("option", OPTIONS)


@pytest.fixture(autouse=True)
def small_program(own_folder):
    shutil.copy(build("small.cpp"), "small")


def command(option, path):
    return [TILEPOD, *(word.format(path) for word in OPTIONS[option])]


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@each_option
def test_other_files_are_kept(option):
    shutil.copy(SAMPLES / "small.cpp", "kernel.cpp")
    Path("data.json").write_text('{"schema": 1, "rows": []}')
    Path("link").symlink_to("kernel.cpp")
    assert run(*command("tune" if option == "check" else "check", "other_kind")).returncode == 0
    before = contents()
    for name in before:
        result = run(*command(option, name))
        assert (result.returncode, f"{name} would replace" in result.stderr, contents()) == (2, True, before)


@each_option
def test_an_earlier_report_is_replaced_whole_or_not_at_all(option):
    Path("link").symlink_to("report")
    assert run(*command(option, "link")).returncode == 0
    Path("report").chmod(0o600)
    Path("report").write_bytes(b"\xef\xbb\xbf" + Path("report").read_bytes().replace(b"\n", b"\r\n"))
    assert run(*command(option, "link")).returncode == 0
    assert (Path("link").is_symlink(), Path("report").stat().st_mode & 0o777) == (True, 0o600)
    assert b"\r" not in Path("report").read_bytes()
    result = run(*command(option, "/dev/full"))
    assert (result.returncode, "No space left on device" in result.stderr) == (2, True)


def test_a_write_that_fails_keeps_the_old_report():
    output_of(*command("tune", "report"))
    before = contents()
    result = run("prlimit", "--fsize=100", *command("tune", "report"))
    assert (result.returncode, "File too large" in result.stderr, contents()) == (2, True, before)


@pytest.mark.parametrize("option", ["check", "profile", "tune", "bench"])
def test_a_dash_gives_the_report_standard_output_to_itself(option):
    assert json.loads(run(*command(option, "-")).stdout)["schema"] == 1
    assert not Path("-").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["calibrate", "--chip", "mine.json", "-o", "./mine.json"], "would replace an input"),
        (["profile", "--json", "same", "--html", "./same", "./small"], "--json and --html both name"),
        (["check", "--json", "empty", "./small", "empty"], "would replace an input"),
        (["cc", "-o", "a.cpp", "b.cpp"], "-o a.cpp would overwrite the source file"),
        (["cc", "-MD", "-MF", "a.cpp", "-c", "b.cpp"], "-MF a.cpp would overwrite the source file"),
    ],
)
def test_inputs_are_kept(arguments, words):
    Path("mine.json").write_text(output_of(TILEPOD, "chip", "910b1"))
    Path("empty").touch()
    for name in "a.cpp", "b.cpp":
        Path(name).write_text("int main() {}\n")
    before = contents()
    result = run(TILEPOD, *arguments)
    assert (result.returncode, words in result.stderr, contents()) == (2, True, before)


def test_a_file_that_the_program_makes_is_kept():
    result = run(TILEPOD, "check", "--json", "result", "sh", "-c", "./small > result")
    assert (result.returncode, "42 on line" in Path("result").read_text()) == (2, True)


def test_output_that_is_lost_is_an_error():
    Path("shapes.csv").write_text("M,N,K\n16,16,16\n")
    assert run("sh", "-c", '"$0" tune --shapes shapes.csv > /dev/full', TILEPOD).returncode == 2
