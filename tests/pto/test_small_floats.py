"""The floats of 8 and 4 bits, against ml_dtypes. It lacks two of them, whose values are built from their fields."""

import itertools

import ml_dtypes
import numpy as np
import pytest
from ml_dtypes import bfloat16
from numpy.testing import assert_array_equal
from running import launch, product, run

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # of the NaNs among the inputs

RINT, ROUND, FLOOR, CEIL, TRUNC = 1, 2, 3, 4, 5
SATURATES = 8
TYPES = {"e4m3": ml_dtypes.float8_e4m3fn, "e5m2": ml_dtypes.float8_e5m2, "e2m1": ml_dtypes.float4_e2m1fn}


def hifloat8_values():
    """From Luo et al., "Ascend HiFloat8 Format for Deep Learning": a dot field, an exponent and a fraction."""
    values = {f"0000{m:03b}": 2.0 ** (m - 23) if m else 0 for m in range(8)}
    for dot, exponent_bits in {"0001": 0, "001": 1, "01": 2, "10": 3, "11": 4}.items():
        for rest in map("".join, itertools.product("01", repeat=7 - len(dot))):
            field, fraction = rest[:exponent_bits], rest[exponent_bits:]
            exponent = int(f"{'-' if field[0] == '1' else '+'}1{field[1:]}", 2) if field else 0
            values[dot + rest] = int(f"1{fraction}", 2) * 2.0 ** (exponent - len(fraction))
    positive = np.array([value for _, value in sorted(values.items())])
    positive[positive.argmax()] = np.inf
    return np.concatenate([positive, [np.nan], -positive[1:]])


def values_of(name):
    """By code."""
    if name == "hif8":
        return hifloat8_values()
    if name == "e1m2":
        return np.concatenate([np.arange(8) / 4, -(np.arange(8) / 4)])
    return np.arange(16 if name == "e2m1" else 256, dtype="u1").view(TYPES[name]).astype("f8")


def is_paired(name):
    return name in ("e2m1", "e1m2")


def packed(name, codes):
    return (codes[..., ::2] | codes[..., 1::2] << 4 if is_paired(name) else codes).astype("u1")


def unpacked(name, data):
    return np.stack([data & 15, data >> 4], -1).reshape(*data.shape[:-1], -1) if is_paired(name) else data


def narrowed(source, values, name, mode):
    data = np.zeros(len(values) // (2 if is_paired(name) else 1), "u1")
    done, _ = launch("run", "950", f"{source}_to_{name}", [values, data], mode)
    assert (done.returncode, done.stderr) == (0, "")
    return values_of(name)[unpacked(name, data)]


def assert_same(actual, expected):
    assert_array_equal(actual, expected)
    assert_array_equal(*(np.signbit(values)[~np.isnan(expected)] for values in (actual, expected)))


EVERY_16_BITS = np.arange(1 << 16, dtype="u2")
# The lower half of a float matters only in being 0 or not, so these stand for all floats.
FLOATS = (EVERY_16_BITS.astype("u4")[:, None] << 16 | np.array([0, 1, 0x8000, 0xFFFF], "u4")).ravel().view("f4")


@pytest.mark.parametrize("name", ["e4m3", "e5m2", "hif8", "e2m1", "e1m2"])
def test_every_code_widens(name):
    codes = unpacked(name, np.arange(256, dtype="u1"))
    wide = np.zeros(len(codes), bfloat16 if is_paired(name) else "f4")
    run("950", f"{name}_to_{'bfloat16_t' if is_paired(name) else 'float'}", packed(name, codes), wide)
    assert_same(wide.astype("f8"), values_of(name)[codes])


@pytest.mark.parametrize("saturates", [0, SATURATES])
@pytest.mark.parametrize("name", ["e4m3", "e5m2"])
def test_every_float_narrows(name, saturates):
    largest = float(ml_dtypes.finfo(TYPES[name]).max)
    expected = (np.clip(FLOATS, -largest, largest) if saturates else FLOATS).astype(TYPES[name])
    assert_same(narrowed("float", FLOATS, name, RINT + saturates), expected.astype("f8"))


def rounded(values, magnitudes, mode):
    """To one of the sorted magnitudes, whose even places have the even codes."""
    size = np.minimum(np.abs(values), magnitudes[-1])
    above = np.searchsorted(magnitudes, np.nan_to_num(size))
    high, low = magnitudes[above], magnitudes[np.maximum(above - 1, 0)]
    is_tie = 2 * size == low + high
    goes_up = {
        RINT: (2 * size > low + high) | (is_tie & (above % 2 == 0)),
        ROUND: 2 * size >= low + high,
        FLOOR: values < 0,
        CEIL: values > 0,
        TRUNC: False,
    }[mode]
    return np.copysign(np.where(goes_up | (size == high), high, low), values)


@pytest.mark.parametrize("mode", [RINT, ROUND, FLOOR, CEIL, TRUNC])
@pytest.mark.parametrize("name", ["e2m1", "e1m2"])
def test_every_bfloat16_narrows_to_four_bits(name, mode):
    values = EVERY_16_BITS.view(bfloat16)
    is_number = ~np.isnan(values)
    actual = narrowed("bfloat16_t", values, name, mode)
    assert_same(actual[is_number], rounded(values.astype("f8"), values_of(name)[:8], mode)[is_number])
    assert_array_equal(actual[~is_number], 0)
    if (name, mode) == ("e2m1", RINT):
        assert_same(actual[is_number], values.astype(TYPES[name]).astype("f8")[is_number])


@pytest.mark.parametrize("saturates", [0, SATURATES])
@pytest.mark.parametrize(("source", "values"), [("float", FLOATS), ("half", EVERY_16_BITS.view("f2"))])
def test_every_value_narrows_to_hifloat8(source, values, saturates):
    finite = np.sort(hifloat8_values()[:128])[:-1]
    infinity = 1.5 * finite[-1]  # what its code would stand for
    expected = rounded(values.astype("f8"), finite if saturates else np.append(finite, infinity), ROUND)
    expected = np.where(np.isnan(values), np.nan, np.where(np.abs(expected) == infinity, expected * np.inf, expected))
    assert_array_equal(narrowed(source, values, "hif8", ROUND + saturates), expected)


@pytest.mark.parametrize(("name", "source"), [("e4m3", np.float32), ("e2m1", bfloat16)])
def test_groups_are_quantised_as_the_ocp_says(name, source):
    random = np.random.default_rng(1)
    groups = (random.normal(size=(128, 32)) * 2.0 ** random.integers(-20, 20, (128, 1))).astype(source)
    data, exponents = packed(name, np.zeros((128, 32), "u1")), np.zeros(128, "u1")
    run("950", f"quantise_{name}", groups, data, exponents)
    largest = float(ml_dtypes.finfo(TYPES[name]).max)
    scales = 2.0 ** (np.floor(np.log2(np.abs(groups.astype("f8")).max(1))) - np.floor(np.log2(largest)))
    assert_array_equal(exponents.view(ml_dtypes.float8_e8m0fnu).astype("f8"), scales)
    expected = np.clip(groups.astype("f8") / scales[:, None], -largest, largest).astype(TYPES[name])
    assert_same(values_of(name)[unpacked(name, data)], expected.astype("f8"))


@pytest.mark.parametrize("kernel", ["e4m3_by_e5m2", "hif8_by_hif8", "scaled_e5m2_by_e4m3", "scaled_e2m1_by_e1m2"])
def test_a_product(kernel):
    random = np.random.default_rng(2)
    data, scales, matrices = [], [], []
    for name, rows in zip(kernel.removeprefix("scaled_").split("_by_"), (32, 64), strict=True):
        codes = random.choice(np.flatnonzero(np.abs(values_of(name)) < 16), (rows, 128))
        data.append(packed(name, codes))
        scales.append(random.integers(120, 134, (rows, 4), "u1"))
        factors = scales[-1].view(ml_dtypes.float8_e8m0fnu).astype("f8").repeat(32, 1) if "scaled" in kernel else 1
        matrices.append(values_of(name)[codes] * factors)
    c = np.zeros((32, 64), "f4")
    run("950", kernel, *data, c, *scales)
    a, b = matrices
    assert np.all(np.abs(c - product(a, b.T)) <= 2.0**-20 * product(np.abs(a), np.abs(b.T)))
