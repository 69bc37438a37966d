"""Gathers, scatters, merges and windows, against NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from running import launch, marked_line, on_both_chips, run, small_numbers

by_rows_and_elements = pytest.mark.parametrize(("unit", "shape"), [("rows", (40, 16)), ("elements", (640, 1))])


def inputs(shape, reach):
    """The indices repeat, and reach `reach` times as far as the table."""
    indices = np.random.default_rng(3).integers(0, int(shape[0] * reach), 128 // shape[1]).astype("i4")
    indices[-1] = indices[1] = 5
    return np.arange(1, 641, dtype="f4").reshape(shape), indices, small_numbers("f4", len(indices), shape[1])


@pytest.mark.parametrize(("mode", "excess"), enumerate(["raise", "clip", "wrap", "zero"]))
@by_rows_and_elements
@on_both_chips
def test_a_gather(chip, unit, shape, mode, excess):
    table, indices, piece = inputs(shape, 1 if excess == "raise" else 1.5)
    run(chip, f"gather_{unit}", table, indices, piece, mode=mode)
    if excess == "zero":
        assert_array_equal(piece, np.pad(table, ((0, 1), (0, 0))).take(indices, 0, mode="clip"))
    else:
        assert_array_equal(piece, table.take(indices, 0, mode=excess))


@on_both_chips
def test_an_index_beyond_the_table_is_named(chip):
    table, indices, piece = inputs((40, 16), 1)
    indices[2] = 40
    done, _ = launch("run", chip, "gather_rows", [table, indices, piece])
    message = "{}:{}: MGATHER: out of bounds: index 2 is 40, but the table has 40 rows"
    assert (done.returncode, message.format(*marked_line("stray_gather")) in done.stderr) == (3, True), done.stderr


@pytest.mark.parametrize("adds", [0, 1])
@by_rows_and_elements
@on_both_chips
def test_a_scatter(chip, unit, shape, adds):
    table, indices, piece = inputs(shape, 1.5)
    expected = table.copy()
    for index, entry in zip(indices, piece, strict=True):
        if index < len(table):
            expected[index] = entry + adds * expected[index]
    run(chip, f"scatter_{unit}", table, indices, piece, mode=adds)
    assert_array_equal(table, expected)


@pytest.mark.parametrize("stops_early", [0, 1])
@on_both_chips
def test_groups_are_sorted_and_merged(chip, stops_early):
    scores = np.random.default_rng(1).permutation(96).astype("f4") - 40
    records, taken = np.zeros(96, [("score", "f4"), ("index", "u4")]), np.zeros(4, "u2")
    run(chip, "sorted", scores, np.arange(96, dtype="u4"), records, taken, mode=stops_early)
    best = np.argsort(-scores)
    if stops_early:
        best = best[scores[best] >= scores.reshape(3, 32).min(1).max()]
        assert_array_equal(taken, np.bincount(best // 32, minlength=4))
    assert_array_equal(records["index"][: len(best)], best)
    assert_array_equal(records["score"][: len(best)], scores[best])


@on_both_chips
def test_a_window_moves_within_ub(chip):
    whole = np.arange(512, dtype="f4").reshape(16, 32)
    expected = whole.copy()
    expected[9:13, 8:16] = whole[3:7, 16:24]
    run(chip, "windows", whole)
    assert_array_equal(whole, expected)
