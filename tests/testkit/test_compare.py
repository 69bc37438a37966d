"""`tilepod compare`: what it reads, what it counts, and what it makes of it."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from arrays import Golden, compare, diagnoses, narrowed, widened
from harness import TILEPOD

EXPECTED = np.random.default_rng(1).uniform(1, 2, (100, 300)).astype("f4") * np.resize([1, -1], 300).astype("f4")


def compare_arrays(actual, expected, *flags):
    np.save("actual.npy", actual)
    np.save("expected.npy", expected)
    return compare("actual.npy", "expected.npy", *flags)


@pytest.mark.parametrize(
    ("name", "right", "near", "far"),
    [
        ("f4", 100, 100.009, 100.011),
        ("f4", 1e-6, 1.0001e-6, 1.001e-6),
        ("f8", 1e-6, 1.0001e-6, 0),
        ("f2", 100, 101.9, 102.1),
        ("f2", 8, 8.1, 7),
        ("f2", 0, 0, 1e-6),
        ("i1", 5, 5, 6),
        ("i4", 2**30, 2**30, 2**30 + 1),
    ],
)
def test_default_tolerances(name, right, near, far):
    statuses = [compare_arrays(np.array([value], name), np.array([right], name)).returncode for value in (near, far)]
    assert statuses == [0, 1]
    assert compare("actual.npy", "expected.npy", "--atol", 3, "--rtol", 0).returncode == 0


@pytest.mark.parametrize("size", [1e-3, 1, 100])
@pytest.mark.parametrize(("actual", "expected"), [("f2", "f2"), ("f2", "f4"), ("f4", "f8"), ("f8", "f8")])
def test_zeros_never_pass(actual, expected, size):
    values = np.random.default_rng(4).uniform(-size, size, 4096)
    values[::3] = -6e4  # as a mask fills
    assert compare_arrays(values.astype(actual), values.astype(expected)).returncode == 0
    assert compare_arrays(np.where(values < -size, values, 0).astype(actual), values.astype(expected)).returncode == 1


@pytest.mark.parametrize("name", ["f16", "bf16"])
@pytest.mark.parametrize("shape", ["1024x1024x16", "1024x1024x1024"])
def test_a_fused_sum_that_rounds_at_every_rank_passes(name, shape):
    golden = Golden("gemm_allreduce", "--shape", shape, "--dtype", name, "--npy")
    total = 0
    for a, b in zip(golden.all("input"), golden.all("input_b"), strict=True):
        total = widened(narrowed(total + widened(narrowed(a @ b, name), name), name), name)
    golden.write_outputs([total] * 8)
    result = compare("golden", "golden")
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("flags", [["allgather"], ["alltoall"], ["broadcast"], ["allreduce", "--op", "max"]])
def test_data_that_is_only_moved_must_be_exact(flags):
    golden = Golden(*flags, "-n", 2, "--dtype", "f16")
    outputs = golden.all("golden")
    outputs[1][5] = np.nextafter(np.float16(outputs[1][5]), np.float16(100))
    golden.write_outputs(outputs)
    assert compare("golden", "golden").returncode == 1
    assert compare("golden/rank1_output.bin", "golden/rank1_golden.bin", "-d", "float16").returncode == 1


def test_nan_never_equals_a_number():
    values = np.array([np.nan, np.inf, -np.inf, 1], "f4")
    for one in values:
        result = compare_arrays(np.full(4, one), values, "--atol", 1e30)
        assert result.stdout.startswith("3 of 4 elements are wrong")


@pytest.mark.parametrize("shape", [(1100, 1030), (3, 70, 5, 1100), (2_000_000, 2), (1, 7)])
@pytest.mark.parametrize("orders", ["CF", "FC", "FF"])
def test_fortran_order(shape, orders):
    expected = np.arange(np.prod(shape), dtype="i4").reshape(shape)
    actual = expected.copy()
    wrong = sorted(np.random.default_rng(2).choice(expected.size, 7, replace=False))
    actual.flat[wrong] -= np.array([1, 2, 3, 4, 5, 9, 6], "i4")
    result = compare_arrays(np.asarray(actual, ">i4", order=orders[0]), np.asarray(expected, order=orders[1]))
    assert result.stdout.startswith(f"7 of {expected.size} elements are wrong")
    assert [int(value) for value in re.findall(r", not (\d+)", result.stdout)] == [wrong[5], *wrong[:5]]


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_a_raw_file_takes_the_type_of_a_npy_file(version):
    EXPECTED.tofile("actual.bin")
    with open("expected.npy", "wb") as file:
        np.lib.format.write_array(file, np.asfortranarray(EXPECTED), version)
    assert compare("actual.bin", "expected.npy").stdout.startswith("all 30000 elements match (f32")


def test_the_map():
    actual = EXPECTED[:4, :8].copy()
    actual[2, 3:6] = 7
    actual.tofile("actual.bin")
    EXPECTED[:4, :8].tofile("expected.bin")
    result = compare("actual.bin", "expected.bin", "--dtype", "f32", "--shape", "4x8")
    assert re.findall(r"\d  ([.#+]+)", result.stdout) == ["........", "........", "...###..", "........"]
    assert "first  [2, 3] is 7, not " in result.stdout


def spoilt(where, value):
    actual = EXPECTED.copy()
    actual[where] = value
    return actual


def ragged():
    actual = spoilt(np.s_[96:], 0)
    actual[:, 256:] = 0
    return actual


@pytest.mark.parametrize(
    ("actual", "names", "words"),
    [
        (EXPECTED * 0, {"all-zeros"}, "all zeros"),
        (np.random.default_rng(3).integers(0, 2**32, (100, 300), "u4").view("f4"), {"uninitialised"}, "nothing to do"),
        (np.random.default_rng(3).uniform(-2, 2, (100, 300)).astype("f4"), {"uninitialised"}, "nothing to do"),
        (ragged(), {"tail-tiles", "zeros"}, "the last 4 rows, from 96, and the last 44 columns, from 256"),
        (spoilt(np.s_[75:], 0), {"tail-tiles", "zeros"}, "from 22500"),
        (spoilt(np.s_[32:48], 0), {"one-band", "zeros"}, "rows 32 to 47"),
        (spoilt(np.s_[:, 64:128], 0), {"one-band", "zeros"}, "columns 64 to 127"),
        (spoilt(np.s_[::7, ::9], np.inf), {"nan-or-inf"}, "0 NaN and 510 Inf"),
        (spoilt(np.s_[5, 5], np.nan), {"nan-or-inf"}, "1 NaN and 0 Inf"),
        (EXPECTED.astype("f2").astype("f4"), {"imprecise"}, "close but imprecise"),
        (EXPECTED * 2, {"scaled"}, "2 times the expected"),
        (spoilt(np.s_[5, 5], 50), {"unknown"}, "no known pattern"),
    ],
)
def test_diagnosis(actual, names, words):
    result = compare_arrays(actual, EXPECTED)
    assert (diagnoses(result), words in result.stdout) == (names, True), result.stdout


@pytest.mark.parametrize(("times", "name"), [(0, "missing-share"), (2, "doubled-share")])
@pytest.mark.parametrize("dtype", ["f16", "bf16", "f32", "i8"])
@pytest.mark.parametrize("operation", ["allreduce", "reducescatter", "gemm_allreduce", "gemm_reducescatter"])
def test_one_ranks_share(operation, dtype, times, name):
    is_fused = operation.startswith("gemm")
    golden = Golden(operation, "--dtype", dtype, *(["--shape", "40x24x100", "--npy", "--layout-b", "col"] * is_fused))
    shares = golden.all("input")
    if is_fused:
        shares = [a @ b for a, b in zip(shares, golden.all("input_b"), strict=True)]
    total = sum(shares) + (times - 1) * shares[5]
    golden.write_outputs(np.split(total, 8) if "scatter" in operation else [total] * 8)
    result = compare("golden", "golden")
    assert (diagnoses(result), "the share of rank 5 " in result.stdout) == ({name}, True), result.stdout


def test_a_gathered_share():
    golden = Golden("allgather")
    outputs = golden.all("golden")
    golden.write_outputs(outputs)
    assert compare("golden", "golden").returncode == 0
    outputs[6][2048:3072] = 0
    golden.write_outputs(outputs)
    result = compare("golden", "golden")
    assert diagnoses(result) == {"one-band", "missing-share"}
    assert re.search(r"rank 6: 1024 of 8192 .*the share of rank 2 is missing", result.stdout, re.S)


def test_a_large_file_needs_little_memory():
    for name in "actual.bin", "expected.bin":
        Path(name).touch()
        os.truncate(name, (1 << 32) + 4)
    with open("actual.bin", "r+b") as file:
        file.seek(1 << 32)
        file.write(b"\7")
    command = ["prlimit", f"--data={100 << 20}", TILEPOD, "compare", "actual.bin", "expected.bin", "--dtype", "i32"]
    assert "worst  [1073741824] is 7, not 0" in subprocess.run(command, capture_output=True, text=True).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ["short.bin", "long.bin", "-d", "f32"],
            "the lengths differ: short.bin has 2 elements of f32 in 8 bytes, and long.bin has 3",
        ),
        (["odd.bin", "odd.bin", "-d", "f32"], "odd.bin: its 7 bytes are no whole number of f32 elements"),
        (["short.bin", "short.bin"], "short.bin: its type is unknown; give --dtype"),
        (["short.bin", "long.bin", "-d", "f8"], "--dtype is 'f8', but must be one of f16, bf16, f32, "),
        (["wide.npy", "./wide.npy"], "are the same file"),
        (["empty.bin", "void.bin", "-d", "f32"], "have no elements"),
        (["copy", "golden"], "copy has no rank0_output.bin"),
        (["short.bin", "twin.bin", "-d", "i8", "--shape", "3x3"], "the shape 3x3 has 9 elements, but twin.bin has 8"),
        (["short.bin", "short.bin", "-d", "i8", "--atol", "nan"], "--atol is nan"),
        (["complex.npy", "wide.npy"], "complex.npy: its type '<c8' is unknown"),
        (["wide.npy", "tall.npy"], "the shapes differ: wide.npy is 2x3, and tall.npy is 3x2"),
        (["wide.npy", "wide.npy", "-d", "i32"], "--dtype is i32, but wide.npy holds f32"),
        (["cut.npy", "wide.npy"], "cut.npy: its shape 2x3 needs 24 bytes of f32, but it has 20"),
        (["missing.bin", "wide.npy"], "missing.bin: there is no such file"),
        (["golden", "wide.npy"], "one is a folder and the other a file"),
        (["golden", "golden"], "golden has no rank0_output.bin"),
    ],
)
def test_refusal(arguments, message):
    for name, size in ("short", 8), ("long", 12), ("odd", 7), ("twin", 8), ("empty", 0), ("void", 0):
        Path(f"{name}.bin").write_bytes(bytes(size))
    for name, array in (
        ("complex", np.zeros(2, "c8")),
        ("wide", np.zeros((2, 3), "f4")),
        ("tall", np.zeros((3, 2), "f4")),
    ):
        np.save(name, array)
    Path("cut.npy").write_bytes(Path("wide.npy").read_bytes()[:-4])
    for folder in "golden", "copy":
        Golden("allreduce", "--count", 1, folder=folder)
    result = compare(*arguments)
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr
