"""The tuner's advice: CATLASS's table of kernel families, its known pitfalls, pins and refusals."""

import pytest
from tuning import Tuned, refusal


def test_an_aligned_product_takes_the_basic_kernel_with_ping_pong():
    tuned = Tuned("--shape", "3072x3072x4096")
    assert (tuned.winner["family"], tuned.winner["policy"], tuned.winner["split_k"]) == ("basic", "pingpong", 1)
    assert "basic" in tuned.advice
    assert '#include "catlass/gemm/kernel/basic_matmul.hpp"' in tuned.text
    assert "using L1TileShape = GemmShape<{}, {}, {}>;".format(*tuned.winner["l1"]) in tuned.text
    times = [candidate["time_us"] for candidate in tuned.candidates]
    assert (times, len(times)) == (sorted(times), 5)


def test_an_addend_takes_the_epilogue_kernel():
    tuned = Tuned("--shape", "1024x1024x1024", "--family", "epilogue")
    assert "epilogue" in tuned.advice
    assert "Gemm::Kernel::MatmulEpilogue<BlockMmad, BlockEpilogue, BlockScheduler>" in tuned.text


def test_an_inner_axis_off_512_bytes_takes_padding_where_it_is_read_often():
    tuned = Tuned("--shape", "4096x4100x4100")
    assert tuned.winner["family"] == "padding"
    assert "A has 8200 bytes, B has 8200 bytes" in tuned.advice["alignment"]
    assert "padding pays" in tuned.advice["alignment"]
    assert "The host code must change too" in tuned.text
    assert "costs more than it saves" in Tuned("--shape", "100x100x100").advice["alignment"]


def test_a_long_k_over_few_blocks_takes_split_k():
    tuned = Tuned("--shape", "128x256x16384")
    assert (tuned.winner["family"], tuned.winner["split_k"] > 1, tuned.winner["gain"] > 2) == ("splitk", True, True)
    assert "which pays" in tuned.advice["split-k"]


@pytest.mark.parametrize("shape", ["1024x576x6144", "128x256x256"])
def test_split_k_with_a_factor_of_1_is_named(shape):
    tuned = Tuned("--shape", shape, "--chip", "910b3", "--family", "splitk", "--l1", "128x256x256")
    assert tuned.winner["split_k"] == 1
    assert "the Split-K factor is 1" in tuned.advice["split-k-of-1"]


def test_a_large_product_that_waits_for_its_loads_takes_preload():
    tuned = Tuned("--shape", "16384x512x512")
    assert (tuned.winner["policy"], "preload" in tuned.advice) == ("preload", True)
    assert "basic_matmul_preload.hpp" in tuned.text
    assert "Gemm::Kernel::BasicMatmulPreload<" in tuned.text


def test_preload_does_not_pay_for_a_small_product():
    tuned = Tuned("--shape", "256x256x256", "--policy", "preload", "--l1", "128x256x256")
    assert "no core has a second block" in tuned.advice["no-preload"]


def test_a_thin_product_takes_smaller_tiles():
    tuned = Tuned("--shape", "32x1024x1024")
    assert tuned.report["baseline"]["blocks"] == 4 < tuned.winner["blocks"]
    assert "too few blocks: 4 for 24 cube cores" in tuned.advice["too-few-blocks"]


def test_a_tile_that_leaves_cores_idle_is_named():
    tuned = Tuned("--shape", "512x512x1024", "--family", "basic", "--l1", "128x256x256")
    assert "8 for 24 cube cores, which leaves 16 idle" in tuned.advice["too-few-blocks"]


def test_pins_hold():
    pins = ["--family", "padding", "--policy", "preload", "--l1", "64x128x256", "--l0", "64x128x32", "--swizzle", "2x1"]
    (only,) = Tuned("--shape", "500x500x500", *pins).candidates
    assert [only[key] for key in ("family", "policy", "l1", "l0", "swizzle", "blocks")] == [
        *("padding", "preload"),
        *([64, 128, 256], [64, 128, 32], [2, 1], 32),
    ]


@pytest.mark.parametrize("flags", [["--dtype", "i8", "--layout-b", "nz"], ["--chip", "950", "--layout-a", "col"]])
def test_the_winner_gives_the_right_product(flags):
    assert "verified" in Tuned("--shape", "100x300x5000", "--verify", *flags).text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--l1", "128x256x512"], "need 786432 bytes of L1, which has 524288"),
        (["--l1", "256x256x128"], "need 262144 bytes of L0C, which has 131072"),
        (["--l0", "128x256x128"], "need 131072 bytes of L0B, which has 65536"),
        (["--l1", "100x256x256"], "must be a multiple of 16"),
        (["--l1", "128x256"], "--l1 is '128x256', but must be MxNxK"),
        (["--swizzle", "3x2"], "its direction is 0 or 1"),
        (["--dtype", "f64"], "--dtype is 'f64', but must be one of f16, bf16, f32, i8"),
        (["--layout-a", "nz"], "--layout-a is 'nz', but must be one of row, col"),
    ],
)
def test_a_bad_choice_is_refused(arguments, message):
    assert message in refusal("--shape", "1024x1024x1024", *arguments)


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ("0x8x8", "the shape is 0x8x8"),
        ("8x-8x8", "the shape is 8x-8x8"),
        ("8x8", "must be MxNxK"),
        ("9999999999999999999999x1x1", "must be MxNxK"),
        ("200000x200000x16", "but the 910b1 has 68719476736"),
        ("65536x65536x65536", "too large to tune"),
    ],
)
def test_a_bad_shape_is_refused(shape, message):
    assert message in refusal(f"--shape={shape}")
