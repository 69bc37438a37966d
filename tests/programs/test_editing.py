"""What an author sees before anything runs: clangd's diagnostics, and the compiler's."""

import shutil
from pathlib import Path

import pytest
from harness import TILEPOD, output_of, run

ROOT = Path(__file__).resolve().parents[2]
SQUARE = (ROOT / "examples/10_pytorch/square.cpp").read_text()
BORROWS = """\
#include <kernel_operator.h>
#include <pto/pto-inst.hpp>
#include "mine.hpp"
using namespace AscendC;
using namespace pto;
static_assert(__NPU_ARCH__ == 3510 && kMine == GIVEN);
template <int kMode> __global__ __mix__(1, 2) AICORE void kernel(__gm__ float*) { RoundMode mode{}; (void)mode; }
void launch(float* data, void* stream) { kernel<1><<<1, 0, stream>>>(data), kernel<2><<<2>>>(data); }
"""
PROJECT = f"""\
cmake_minimum_required(VERSION 3.25)
project(mine LANGUAGES CXX)
include({ROOT}/cmake/AddExecutable.cmake)
set_property(GLOBAL PROPERTY TILEPOD_PROGRAM {TILEPOD})
tilepod_add_executable(by_hand STRICT
  CUBE 7_overlap_by_hand/multiply.cpp VECTOR 7_overlap_by_hand/reduce.cpp HOST 7_overlap_by_hand/main.cpp)
tilepod_add_executable(swiglu 9_ascend_c.asc wrong.cpp)
tilepod_add_executable(borrows borrows.cpp ARCH dav-c310)
target_include_directories(borrows PRIVATE "my headers")
target_compile_definitions(borrows PRIVATE GIVEN=7)
"""


@pytest.fixture(autouse=True)
def sources(own_folder):
    shutil.copytree(ROOT / "examples", ".", dirs_exist_ok=True)
    Path("borrows.cpp").write_text(BORROWS)
    Path("wrong.cpp").write_text(SQUARE.replace("(out, in);", "(out);"))
    Path("my headers").mkdir()
    Path("my headers/mine.hpp").write_text("constexpr int kMine = 7;\n")


def clangd_errors(file):
    result = run("clangd", f"--check={file}", "--check-lines=1")
    errors = [line for line in result.stderr.splitlines() if line.startswith("E[")]
    assert bool(errors) == (result.returncode != 0), result.stderr
    return errors


def test_clangd_with_the_cmake_helper():
    Path("CMakeLists.txt").write_text(PROJECT)
    output_of("cmake", "-S", ".", "-B", "build")
    for file in *Path("7_overlap_by_hand").glob("*.cpp"), "9_ascend_c.asc", "borrows.cpp":
        assert clangd_errors(file) == []
    assert len(clangd_errors("wrong.cpp")) == 1


def test_clangd_without_a_build_system():
    Path("declared.cpp").write_text(f"__global__ void square(float* out, float* in);\n{SQUARE}")
    Path(".clangd").write_text(output_of(TILEPOD, "clangd"))
    for file in "2_signal.cpp", "9_ascend_c.asc", "11_shmem.asc", "common/row.hpp", "declared.cpp":
        assert clangd_errors(file) == []
    Path("misspelt.cpp").write_text(SQUARE.replace("pto::TMUL", "pto::TMULL"))
    assert len(clangd_errors("misspelt.cpp")) == 1


def test_clangd_with_commands_for_bisheng():
    command = "bisheng -xcce --cce-aicore-arch=dav-c310 -mllvm -cce-aicore-stack-size=0x8000 -DGIVEN=7 -c borrows.cpp"
    Path("compile_commands.json").write_text(
        f'[{{"directory": "{Path.cwd()}", "file": "borrows.cpp", "command": "{command}"}}]'
    )
    Path(".clangd").write_text(output_of(TILEPOD, "clangd", "--npu-arch=dav-3510", "-I", "my headers", "borrows.cpp"))
    assert clangd_errors("borrows.cpp") == []


def errors_of(text, compiler, *flags):
    Path("kernel.cpp").write_text(text)
    result = run(TILEPOD, "cc", "-c", "kernel.cpp", *flags, TILEPOD_CXX=compiler)
    assert result.returncode == 1
    return result.stderr.splitlines()


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("guard", ["1", "defined(__DAV_CUBE__)"])
def test_a_misused_instruction_takes_a_few_lines(compiler, guard):
    text = SQUARE.replace("  pto::TLOAD(tile, source);", f"#if {guard}\n  pto::TLOAD(source, tile);\n#endif")
    lines = errors_of(text, compiler)
    assert lines[0].startswith("kernel.cpp:13:")
    assert lines[0].endswith("error: TLOAD takes a tile, then a GlobalTensor (in the kernel square)")
    assert (len(lines), lines[1]) == (3, "   13 |   pto::TLOAD(source, tile);")
    assert len(errors_of(text, compiler, "--all-errors")) > 10


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_each_misuse_is_told_once_with_its_calls(compiler):
    helper = "template <class A, class B> void swapped(A& a, B& b) { pto::TSTORE(a, b); }\n__global__"
    text = SQUARE.replace("__global__", helper).replace("pto::TSTORE(result, tile)", "swapped(tile, result)")
    lines = errors_of(text.replace("TMUL(tile, tile, tile)", "TMUL(tile, tile)"), compiler)
    assert sorted(int(line.split(":")[1]) for line in lines if ": error: " in line) == [7, 16]
    assert any(line.startswith("kernel.cpp:19:") and "called from here" in line for line in lines)
    assert len(lines) < 12


def test_an_error_names_the_kernel():
    lines = errors_of(SQUARE.replace("pto::TASSIGN(tile, 0)", "missing()"), "g++")
    assert lines[0] == "kernel.cpp: In kernel 'square(float*, float*)':"
    assert not any("lambda" in line or "__kernel" in line for line in lines)
