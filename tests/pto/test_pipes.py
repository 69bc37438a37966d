"""Pipes carry their tiles, and a misused one is named at its line."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from running import kinds_found_at, launch, marked_line, on_both_chips, product, run, small_numbers

BUGS = ["none", "pop_without_push", "read_after_free", "never_freed", "never_popped", "slot_is_too_small", "shared"]


def arrays(tiles):
    """A, B, the result, and the slots."""
    a = small_numbers("f2", tiles, 32, 32)
    return [a, small_numbers("f2", 32, 32), np.zeros(a.shape, "f4"), np.zeros(3 * 4 * 1024, "f4")]


@on_both_chips
def test_tiles_go_there_and_back(chip):
    a, b, c, slots = arrays(21)
    run(chip, "there_and_back", a, b, c, slots)
    assert_array_equal(c, product(np.maximum(product(a, b), 0), b))
    assert slots.any() == (chip == "910")


@pytest.mark.parametrize(("chip", "kernel"), [("910", "one_way"), ("950", "one_way"), ("950", "by_hand")])
def test_the_twins_are_right_and_clean(chip, kernel):
    a, b, c, slots = arrays(7)
    run(chip, kernel, a, b, c, slots)
    assert_array_equal(c, product(a, b))


@pytest.mark.parametrize(
    ("bug", "kind", "words"),
    [
        ("pop_without_push", "deadlock", "a tile that the producer has not pushed"),
        ("read_after_free", "use-after-free", "reads a pipe's slot that the TFREE at"),
        ("never_freed", "deadlock", "holds 4 of the pipe's 4 slots with no TFREE"),
        ("never_popped", "unbalanced-flag", "stays so for the next kernel"),
        ("slot_is_too_small", "out-of-bounds", "the entry takes 16384 bytes, but the pipe's slots hold 4096"),
    ],
)
@on_both_chips
def test_a_misuse_is_found_at_its_line(chip, bug, kind, words):
    done, report = launch("check", chip, "one_way", arrays(7), BUGS.index(bug))
    assert (kind in kinds_found_at(bug, report), words in done.stderr) == (True, True), done.stderr


@pytest.mark.parametrize("bug", ["pop_without_push", "never_freed", "slot_is_too_small"])
@on_both_chips
def test_a_plain_run_stops_there_too(chip, bug):
    done, _ = launch("run", chip, "one_way", arrays(7), BUGS.index(bug))
    assert (done.returncode, "{}:{}".format(*marked_line(bug)) in done.stderr) == (3, True), done.stderr


def test_a_cube_core_that_does_not_wait_overwrites_its_partners_tile():
    done, report = launch("check", "950", "by_hand", arrays(7), BUGS.index("shared"))
    assert kinds_found_at("buffer_is_shared", report) == {"race"}, done.stderr
