"""FetchContent from a git URL. Building compiles all of tilepod again, so only `make test-fetch` does."""

import os
import shutil
from pathlib import Path

import pytest
from harness import run
from machines import ROOT

PROJECT = """\
cmake_minimum_required(VERSION 3.25)
project(mine LANGUAGES CXX)
include(FetchContent)
FetchContent_Declare(tilepod GIT_REPOSITORY "${URL}" GIT_TAG main)
FetchContent_MakeAvailable(tilepod)
enable_testing()

tilepod_add_executable(signal examples/2_signal.cpp ARCH ${ARCH})
add_test(NAME signal COMMAND tilepod::tilepod check -n 2 $<TARGET_FILE:signal>)
add_executable(examples plain.cpp)
"""


def succeeds(*command):
    result = run(*command, seconds=1800)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def configure():
    """From a repository that holds the files as they are now, committed or not."""
    for folder in "cmake", "include", "share", "src":
        shutil.copytree(ROOT / folder, f"origin/{folder}")
    shutil.copy(ROOT / "CMakeLists.txt", "origin")
    git = ["git", "-C", "origin", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for step in ["init", "-b", "main"], ["add", "."], ["commit", "-m", "All files"]:
        succeeds(*git, *step)
    shutil.copytree(ROOT / "examples", "my project/examples")
    Path("my project/CMakeLists.txt").write_text(PROJECT)
    Path("my project/plain.cpp").write_text("int main() {}\n")
    return ["cmake", "-S", "my project", "-B", "my build", "-G", "Ninja", f"-DURL={Path('origin').resolve().as_uri()}"]


def test_fetch_content(configure):
    succeeds(*configure, "-DARCH=dav-c220")
    assert "cc-on" in succeeds("ninja", "-C", "my build", "-t", "commands", "signal").splitlines()[-1]
    own_commands = succeeds("ninja", "-C", "my build", "-t", "commands", "examples")
    assert [word for word in ("cc-on", "tilepod-src", "unity", "-O2", "-Werror") if word in own_commands] == []
    if os.environ.get("FETCH_AND_BUILD"):
        succeeds("cmake", "--build", "my build", "--parallel", len(os.sched_getaffinity(0)))
        assert "100% tests passed" in succeeds("ctest", "--test-dir", "my build")


def test_a_wrong_architecture_is_named(configure):
    result = run(*configure, "-DARCH=910b")
    assert result.returncode == 1
    assert "ARCH is '910b', but must be dav-c220 or dav-c310" in " ".join(result.stderr.split())
