"""The cube's instructions, against NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from running import on_both_chips, product, run, small_numbers


@on_both_chips
def test_a_vector_by_a_matrix(chip):
    a, b, c = small_numbers("f2", 1, 256), small_numbers("f2", 256, 48), np.zeros((1, 48), "f4")
    run(chip, "by_vector", a, b, c)
    assert_array_equal(c, 2 * product(a, b))


@pytest.mark.parametrize("ties_go_away", [0, 1])
@pytest.mark.parametrize(("chip", "fraction_bits"), [("910", 11), ("950", 10)])
def test_tf32_rounds_the_inputs(chip, fraction_bits, ties_go_away):
    a = (1 + np.arange(256) / 2**13).astype("f4").reshape(16, 16)
    rounded, exact = np.zeros((2, 16, 16), "f4")
    run(chip, "in_tf32", a, np.eye(16, dtype="f4"), rounded, exact, mode=ties_go_away)
    steps = a * 2**fraction_bits
    assert_array_equal(rounded, (np.floor(steps + 0.5) if ties_go_away else np.rint(steps)) / 2**fraction_bits)
    assert_array_equal(exact, a)


@on_both_chips
def test_an_accumulator_leaves_through_scales(chip):
    a, b = small_numbers("i1", 32, 64), small_numbers("i1", 64, 32)
    scales = (np.arange(32) / 8 - 2).astype("f4")
    by_word, by_table = np.zeros((2, 32, 32), "f2")
    run(chip, "dequantised", a, b, scales.view("u4").astype("u8"), by_word, by_table)
    assert_array_equal(by_word, product(a, b) / 4)
    assert_array_equal(by_table, (product(a, b) * scales).astype("f2"))


@on_both_chips
def test_a_product_is_inserted_into_l1(chip):
    a, b, matrix = small_numbers("f2", 16, 32), small_numbers("f2", 32, 16), small_numbers("f2", 32, 32)
    c = np.zeros((32, 16), "f4")
    run(chip, "chained", a, b, matrix, c)
    matrix[16:, 16:] = np.maximum(product(a, b), 0)
    assert_array_equal(c, product(matrix, b))


@pytest.mark.parametrize(("chip", "rows"), [("910", 16), ("950", 13)])
def test_the_910_moves_whole_fractals_to_l1(chip, rows):
    a, matrix, c = small_numbers("f2", 16, 16), np.full((16, 16), 9, "f2"), np.zeros((16, 16), "f4")
    run(chip, "moved_back", a, np.eye(16, dtype="f2"), matrix, c)
    assert_array_equal(c, np.concatenate([a[:rows], matrix[rows:]]))


@on_both_chips
def test_padding_in_l1_leaves_the_loads_blocks_alone(chip):
    a, b, c = small_numbers("f2", 19, 21), small_numbers("f2", 64, 16), np.zeros((32, 16), "f4")
    run(chip, "padded", a, b, c)
    assert_array_equal(c, product(np.pad(a, ((0, 13), (0, 43))), b))


@pytest.mark.parametrize("stride", [1, 2])
@on_both_chips
def test_a_convolution(chip, stride):
    image, filters = small_numbers("f2", 2, 8, 8, 16), small_numbers("f2", 2, 3, 3, 16, 16)
    out = np.zeros((8 // stride, 8 // stride, 16), "f4")
    run(chip, "convolved", image, filters, out, mode=stride)
    bordered = np.pad(image, ((0, 0), (1, 1), (1, 1), (0, 0))).astype("f8")
    windows = np.lib.stride_tricks.sliding_window_view(bordered, (3, 3), (1, 2))[:, ::stride, ::stride]
    assert_array_equal(out, np.einsum("bhwcij,bijnc->hwn", windows, filters.astype("f8")))
