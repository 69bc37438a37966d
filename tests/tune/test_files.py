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
@pytest.mark.parametrize("shape", ["32x1024x1024", "16384x512x512"])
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
        ("kRows = 128", "kRows = rows_of(2)", "asc:5: tilepod does not understand 'rows_of(2)'"),
        ("BType, AType>", "BType, AType, AType>", "asc:14: tilepod does not understand a kernel with a bias"),
        ("GemmShape<kRows, 256, 256>", "std::conditional_t<kOther, X, Y>", "asc:8: tilepod does not understand"),
        ("BasicMatmul<", "StreamkMatmul<", "asc:16: tilepod does not understand the kernel class StreamkMatmul"),
        ("Element = half", "Element = int4b_t", "the element type int4b_t; give --dtype"),
        ("using MatmulKernel", "// ", "has no alias of a CATLASS kernel"),
    ],
)
def test_what_is_not_understood_is_named(old, new, message):
    FILE.write_text(KERNEL.replace(old, new))
    assert message in refusal("--shape", "512x512x512", "--file", FILE)


ARMS = """\
using Layout = layout::ColumnMajor;
constexpr int kDepth = 512 / sizeof(half);
using Big = std::conditional_t<std::is_same_v<Layout, layout::RowMajor> || !(kDepth > 64),
                               GemmShape<256, 128, kDepth>, GemmShape<128, 256, kDepth>>;
using AType = Gemm::GemmType<half, layout::RowMajor>;
using Builder = Gemm::Kernel::PaddingBuilder<kTag, ArchTag, half, Layout>;
using Policy = Gemm::MmadAtlasA2Preload<true, true>;
void run(Options options) {
  using Padded = Gemm::GemmType<half, typename Builder::LayoutAfterPadding>;
  using Block = Gemm::Block::BlockMmad<Policy, Big, GemmShape<128, 256, 64>, AType, Padded, AType>;
  if (options.shape.m() > options.shape.n()) {
    using Kernel = Gemm::Kernel::OptimizedMatmul<void, void, Block, void, GemmIdentityBlockSwizzle<2, 0>>;
  } else if (isNeedPaddingA && isNeedPaddingB) {
    using Kernel = Gemm::Kernel::OptimizedMatmul<PadA, PadB, Block, void, GemmIdentityBlockSwizzle<4, 1>>;
  } else {
    using Kernel = Gemm::Kernel::OptimizedMatmul<void, void, Block, void, GemmIdentityBlockSwizzle<5, 1>>;
  }
}
"""


@pytest.mark.parametrize(
    ("shape", "swizzle"), [("512x256x512", [2, 0]), ("256x512x500", [4, 1]), ("256x512x512", [5, 1])]
)
def test_the_shape_chooses_the_arm(shape, swizzle):
    FILE.write_text(ARMS)
    tuned = Tuned("--shape", shape, "--file", FILE)
    family = "padding" if swizzle == [4, 1] else "basic"
    assert configuration(tuned.report["baseline"])[:5] == [family, "preload", [128, 256, 256], [128, 256, 64], swizzle]
    assert "B col" in tuned.text
    patch("--shape", shape, "--l1", "64x64x128")
    assert "GemmShape<256, 128, kDepth>, GemmShape<64, 64, 128>>" in FILE.read_text()


def test_an_alias_that_is_declared_twice_changes_in_both_places():
    twice = "using Big = GemmShape<kRows, 256, 256>;\n"
    FILE.write_text(KERNEL.replace(twice, 2 * twice))
    patch("--shape", "256x256x256", "--l1", "64x64x128")
    assert FILE.read_text().count("using Big = GemmShape<64, 64, 128>;") == 2


def test_a_condition_that_is_not_understood_needs_a_choice():
    FILE.write_text(ARMS.replace("options.shape.m() >", "is_tall() &&"))
    assert "Kernel (line 12), Kernel (line 16); choose one" in refusal("--shape", "256x512x512", "--file", FILE)


EPILOGUE = KERNEL.replace(
    "BasicMatmul<Block, void,", "MatmulEpilogue<Block, BlockEpilogue<P, C, X, D, TileElemWiseAdd<Tag, C, 4096>>,"
)


def test_an_epilogue_grows_and_shrinks_with_the_tile():
    FILE.write_text(EPILOGUE)
    assert (
        "It computes wrongly: its epilogue takes 4096 elements"
        in Tuned("--shape", "4096x4096x512", "--file", FILE).text
    )
    patch("--shape", "4096x4096x512")
    after = Tuned("--shape", "4096x4096x512", "--file", FILE)
    rows, cols, _ = after.report["baseline"]["l1"]
    assert f"TileElemWiseAdd<Tag, C, {rows // 2 * cols}>" in FILE.read_text() and "wrongly" not in after.text


@pytest.mark.parametrize(("tag", "chip"), [("AtlasA2", "910b1"), ("Ascend950", "950")])
def test_a_kernel_in_tla_is_for_the_chip_of_its_policy(tag, chip):
    FILE.write_text(f"""\
using Copy = PackedTileCopyTla<Tag, half, layout::RowMajor, half, layout::RowMajor, half, layout::RowMajor>;
using Block = BlockMmadTla<MmadPingpong<Arch::{tag}, true>, Shape<_128, _256, _256>, Shape<tla::_128, _256, _64>,
                           half, half, half, void, Copy>;
using Kernel = BasicMatmulTla<Block, void, GemmIdentityBlockSwizzle<3, 0>>;
""")
    assert Tuned("--shape", "256x256x1024", "--file", FILE).report["chip"] == chip
    patch("--shape", "256x256x1024", "--l1", "32x64x128", "--l0", "32x64x32")
    assert "Shape<Int<32>, Int<64>, Int<128>>, Shape<tla::Int<32>, tla::Int<64>, tla::Int<32>>" in FILE.read_text()


def test_padding_beside_nz_is_never_left_to_paddingmatmul():
    tuned = Tuned("--shape", "2048x2048x1001", "--layout-b", "nz", "--family", "padding")
    assert {candidate["policy"] for candidate in tuned.candidates} == {"preload"}
    assert "OptimizedMatmul<BuilderA::Padding, void," in tuned.text
