"""`--file`: a user's CATLASS source is judged, and its patch applies."""

import subprocess
from pathlib import Path

import pytest
from harness import TILEPOD
from tuning import Tuned, refusal

KERNEL = """\
#include "catlass/gemm/kernel/basic_matmul.hpp"
using namespace Catlass;

constexpr bool kUnit = true;
constexpr uint32_t kRows = 128;
using Policy = Gemm::MmadAtlasA2Pingpong<kUnit>;
// using Big = GemmShape<256, 256, 256>;
using Big = GemmShape<kRows, 256, 256>;
using Small = Catlass::GemmShape<128, 256, 64>;
using Element = half;
using AType = Gemm::GemmType<Element, layout::RowMajor>;
using BType = Gemm::GemmType<half, layout::RowMajor>;
using Block = Gemm::Block::BlockMmad<Policy, Big, Small,
                                     AType, BType, AType>;
using Order = typename Gemm::Block::GemmIdentityBlockSwizzle<3, 0>;
using MatmulKernel = Gemm::Kernel::BasicMatmul<Block, void, Order>;
"""
SECOND_KERNEL = """\
using SplitBlock = Gemm::Block::BlockMmad<Policy, Big, Small, AType, BType, Gemm::GemmType<float, layout::RowMajor>>;
using SplitKernel = Gemm::Kernel::SplitkMatmul<SplitBlock, void, Gemm::Block::SplitkGemmIdentityBlockSwizzle<>, Add>;
"""
FILE = Path("my kernel.asc")


def configuration(candidate):
    return [candidate[key] for key in ("family", "policy", "l1", "l0", "swizzle", "time_us")]


def patch(*arguments):
    output = subprocess.run([TILEPOD, "tune", "--file", FILE, *arguments], capture_output=True, check=True).stdout
    subprocess.run(["patch", "--binary", "-p0"], input=output, capture_output=True, check=True)


@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
@pytest.mark.parametrize("shape", ["32x1024x1024", "16384x256x4096"])
def test_the_patched_file_has_the_winner(shape, start, line_end):
    FILE.write_text(start + KERNEL, newline=line_end)
    before = Tuned("--shape", shape, "--file", FILE)
    assert configuration(before.report["baseline"])[:5] == [
        "basic",
        "pingpong",
        [128, 256, 256],
        [128, 256, 64],
        [3, 0],
    ]
    patch("--shape", shape)
    after = Tuned("--shape", shape, "--file", FILE)
    assert configuration(after.report["baseline"]) == configuration(before.winner)
    assert "No change of its aliases alone gains 1%" in after.text
    text = FILE.read_bytes().decode()
    assert text.startswith(start + "#include")
    assert text.count("\n") == text.count(line_end)
    assert ("basic_matmul_preload.hpp" in text) == (before.winner["policy"] == "preload")


def test_several_kernels_need_a_choice_and_keep_what_they_share():
    FILE.write_text(KERNEL + SECOND_KERNEL)
    shape = ["--shape", "32x1024x1024"]
    assert "MatmulKernel (line 16), SplitKernel (line 18); choose one with --kernel" in refusal(*shape, "--file", FILE)
    other = Tuned(*shape, "--file", FILE, "--kernel", "SplitKernel").report["baseline"]
    patch(*shape, "--kernel", "MatmulKernel")
    assert FILE.read_text() != KERNEL + SECOND_KERNEL
    assert Tuned(*shape, "--file", FILE, "--kernel", "SplitKernel").report["baseline"] == other


@pytest.mark.parametrize(
    ("old", "new", "shape", "verdict"),
    [
        ("", "", "128x256x16384", "other host code"),
        ("kRows, 256, 256", "kRows, 256, 512", "512x512x512", "786432 bytes of L1, which has 524288"),
        ("Pingpong<kUnit>", "Preload<true, true>", "512x512x512", "It does not compile"),
    ],
)
def test_verdict(old, new, shape, verdict):
    FILE.write_text(KERNEL.replace(old, new))
    assert verdict in Tuned("--shape", shape, "--file", FILE).text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("kRows = 128", "kRows = 256 / sizeof(half)", "asc:5: tilepod does not understand '256 / sizeof(half)'"),
        ("GemmShape<kRows, 256, 256>", "std::conditional_t<kUnit, X, Y>", "asc:8: tilepod does not understand"),
        ("BasicMatmul<", "StreamkMatmul<", "asc:16: tilepod does not understand the kernel class StreamkMatmul"),
        ("Element = half", "Element = int4b_t", "the element type int4b_t; give --dtype"),
        ("using MatmulKernel", "// ", "has no alias of a CATLASS kernel"),
    ],
)
def test_what_is_not_understood_is_named(old, new, message):
    FILE.write_text(KERNEL.replace(old, new))
    assert message in refusal("--shape", "512x512x512", "--file", FILE)
