"""`tilepod cc` and `tilepod env`."""

import codecs
import re
import shutil
from pathlib import Path

import pytest
from harness import SAMPLES, TILEPOD, line_of, output_of, place, run

SMALL = (SAMPLES / "small.cpp").read_text()
SMALL_OUTPUT = f"[AIV Block 0/1] 42 on line {line_of('small.cpp', 'in_kernel')}\n"


@pytest.fixture(params=["g++", "clang++"])
def compiler(request, monkeypatch):
    monkeypatch.setenv("TILEPOD_CXX", request.param)
    return request.param


def cc(*arguments):
    output_of(TILEPOD, "cc", *arguments)


def test_every_spelling_of_a_launch(compiler):
    cc("-std=c++17", "-Wall", "-Wextra", "-Werror", SAMPLES / "launches.cpp", SAMPLES / "other_launches.cpp")
    assert output_of("./a.out") == "42\n"


@pytest.mark.parametrize(("arch", "chip"), [("2201", "Ascend910B1"), ("3510", "Ascend950")])
def test_one_file_holds_cube_vector_and_mixed_kernels(compiler, arch, chip):
    cc(f"--npu-arch=dav-{arch}", SAMPLES / "core_kinds.asc")
    *cores, last = output_of("./a.out").splitlines()
    assert last.startswith(chip)
    assert sorted(core.split("] ")[1] for core in cores) == [
        f"{core} {arch}"
        for core in ["on_both cube 0", "on_both vector 0", "on_both vector 1", "on_cube cube 0", "on_vector vector 0"]
    ]


@pytest.mark.parametrize("marker", ["in_kernel", "after_launch"])
def test_errors_keep_the_line_and_come_once(compiler, marker):
    Path("bad.cpp").write_text(SMALL.replace(f"// @{marker}", "no_such_name = 1;"))
    result = run(TILEPOD, "cc", "-c", "bad.cpp")
    assert result.returncode == 1
    (error,) = [line for line in result.stderr.splitlines() if "error:" in line]
    assert error.startswith(f"bad.cpp:{line_of('small.cpp', marker)}:") and "no_such_name" in error
    assert not Path("bad.o").exists()


@pytest.mark.parametrize(
    ("launch", "words"),
    [
        ("kernel<<<1, nullptr, nullptr>>();", r"this launch has no '>>>\(arguments\)'"),
        ("kernel<<<1, 0, 0, 0>>>();", "this one has 4"),
        ("kernel<<<1, 0, 0>>>(5);", {"g++": "too many arguments", "clang++": "no matching function"}),
    ],
)
def test_a_bad_launch_is_named_with_its_line(compiler, launch, words):
    Path("bad.cpp").write_text(f"__global__ void kernel() {{}}\nint main() {{\n  {launch}\n}}\n")
    result = run(TILEPOD, "cc", "-c", "bad.cpp")
    assert result.returncode == 1
    expected = words[compiler] if isinstance(words, dict) else words
    assert re.search(f"^bad.cpp:3:.*{expected}", result.stderr, re.MULTILINE)


def test_a_file_as_windows_saves_it_in_an_awkward_folder(compiler):
    source = Path("my kernels, $HOME's (ü)/-a b.cpp")
    source.parent.mkdir()
    source.write_bytes(codecs.BOM_UTF8 + SMALL.replace("\n", "\r\n").rstrip().encode())
    cc(source, "-o", "a program")
    assert output_of("./a program") == SMALL_OUTPUT


@pytest.mark.parametrize("flags", ["-g -O0", "-std=c++20 -flto --coverage", "-fsanitize=address", "--no-hooks"])
def test_other_ways_to_build(flags):
    shutil.copy(SAMPLES / "small.cpp", "SMALL.CPP")
    cc(*flags.split(), "SMALL.CPP")
    assert output_of("./a.out") == SMALL_OUTPUT


def test_an_archive_and_a_dependency_file():
    shutil.copy(SAMPLES / "small.cpp", ".")
    Path("forced.h").touch()
    Path("flags").write_text("-xcce --cce-aicore-arch=dav-c220-vec\r\n-include forced.h\r\n")
    cc("@flags", "-MMD", "-c", "small.cpp")
    rule = Path("small.d").read_text().split()
    assert rule[:2] == ["small.o:", "small.cpp"] and "forced.h" in rule
    output_of("ar", "rcs", "libsmall.a", "small.o")
    cc("-L.", "-lsmall", "-lascendcl", "-Wl,--gc-sections")
    assert output_of("./a.out") == SMALL_OUTPUT


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "no input files"),
        (["missing.cpp"], "cannot read 'missing.cpp'"),
        (["--cce-aicore-arch=dav-m200"], "unknown architecture 'dav-m200'"),
        (["--cce-auto-sync", SAMPLES / "ranks.cpp"], "--cce-auto-sync is only for Ascend C"),
        (["--cce-new-flag"], "unknown device flag --cce-new-flag"),
        (["--mpi=intel"], "unknown MPI 'intel'"),
        (["-fsanitize=thread"], "-fsanitize=thread is not supported"),
        (["-std=gnu++14", SAMPLES / "small.cpp"], "needs C++17 or later, but got -std=gnu++14"),
        (["-o"], "-o needs a value"),
    ],
)
def test_bad_usage(arguments, words):
    result = run(TILEPOD, "cc", *arguments)
    assert result.returncode == 2 and words in result.stderr


def test_a_cmake_project_builds_unchanged_and_keeps_its_lines_despite_stripping(compiler):
    script = 'eval "$("$0" env)" && cmake -G Ninja -S "$1" -B "the build" && cmake --build "the build"'
    output_of("sh", "-c", script, TILEPOD, SAMPLES / "project")
    assert output_of("the build/program", 11) == "11\n"
    result = run("the build/program", 12)
    assert result.returncode == 3
    assert result.stderr.count(f"{place('project/kernel.cpp', 'wait')}: waits in TWAIT: expected == 12, actual 11") == 2


def test_an_empty_cube_kernel_leaves_its_neighbour_mixed():
    Path("warm.cpp").write_text("""\
#include <acl/acl.h>
#include <pto/pto-inst.hpp>
__global__ __cube__ void warm_up() {}
__global__ AICORE void work() {
#if defined(__DAV_CUBE__)
  printf("cube\\n");
#else
  printf("vector\\n");
#endif
}
int main() { aclrtSetDevice(0); warm_up<<<1>>>(); work<<<1>>>(); return aclrtSynchronizeDevice(); }
""")
    cores = sorted(line.split()[-1] for line in output_of(TILEPOD, "run", "warm.cpp").splitlines())
    assert cores == ["cube", "vector", "vector"]


@pytest.mark.parametrize("script", ["set_env.sh", "bin/setenv.bash"])
def test_the_toolkit_has_the_scripts_that_projects_source(script):
    commands = f'eval "$("$0" env)" && source "$ASCEND_TOOLKIT_HOME/{script}" && command -v bisheng'
    assert output_of("bash", "-c", commands, TILEPOD).endswith("/toolkit/bin/bisheng\n")


def test_env_offers_mpich():
    script = 'eval "$("$0" env)" && mpirun --version && ls "$MPI_LIB_PATH"'
    output = output_of("sh", "-c", script, TILEPOD)
    assert output.startswith("HYDRA") and output.endswith("/libmpich.so\n")


def test_instructions_that_a_file_never_names_are_not_parsed(compiler):
    Path("slip.cpp").write_text(
        "#include <pto/pto-inst.hpp>\n"
        "using Row = pto::Tile<pto::TileType::Vec, float, 1, 8>;\n"
        "auto* const taken = &get_block_num;\n"
        "__global__ AICORE void kernel() { Row row; TADD(row, row, row), pto::TROWEXPPAND(row, row); }\n"
    )
    keep = "for a; do case $a in *rewritten.ii) cp $a seen.ii;; esac; done"
    Path("spy").write_text(f'#!/bin/sh\n{keep}\n{compiler} "$@"\n')
    Path("spy").chmod(0o755)
    errors = run(TILEPOD, "cc", "-fsyntax-only", "slip.cpp", TILEPOD_CXX="./spy").stderr
    assert re.search(r"slip.cpp:4:.*did you mean .(pto::)?TROWEXPAND\b", errors)
    assert errors.count("error:") == 1
    seen = Path("seen.ii").read_text()
    assert "RecordEvent TADD(" in seen
    assert "RecordEvent TSUB(" not in seen


@pytest.mark.parametrize("body", ["__VEC_SCOPE__ { vadd(a, b, c); }", "RegTensor<float> a, b; vadd(a, a, b);"])
def test_register_code_is_refused_in_one_line(body):
    Path("kernel.cpp").write_text(f"#include <pto/pto-inst.hpp>\n__global__ AICORE void kernel() {{ {body} }}\n")
    result = run(TILEPOD, "cc", "--cce-aicore-arch=dav-c310-vec", "-c", "kernel.cpp")
    (line,) = result.stderr.splitlines()
    assert result.returncode != 0 and line.startswith("kernel.cpp:2: error: ") and "register API and SIMT" in line
