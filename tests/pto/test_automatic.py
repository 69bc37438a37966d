"""In automatic mode tilepod places the tiles and orders the pipes."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from running import kinds_found_at, launch, product, run, small_numbers


def softmax_arrays():
    return [np.random.default_rng(1).normal(size=(192, 64)).astype("f4"), np.zeros((192, 64), "f4")]


def test_a_softmax():
    rows, out = softmax_arrays()
    run("automatic", "softmax", rows, out)
    assert_allclose(out, np.exp(rows) / np.exp(rows).sum(1, keepdims=True), rtol=1e-5)


def test_a_product():
    a, b, c = small_numbers("f2", 32, 128), small_numbers("f2", 128, 32), np.zeros((32, 32), "f4")
    run("automatic", "product", a, b, c)
    assert_array_equal(c, product(a, b))


def test_races_between_blocks_are_still_found():
    done, report = launch("check", "automatic", "softmax", softmax_arrays(), mode=1)
    assert (done.returncode, kinds_found_at("blocks_collide", report)) == (3, {"race"}), done.stderr


def test_only_the_tiles_in_use_must_fit():
    data = np.ones((80, 256), "f4")
    run("automatic", "crowded", data)
    assert_array_equal(data, 4)
    done, _ = launch("run", "automatic", "crowded", [data], mode=1)
    assert done.returncode == 3
    assert "the tiles that one instruction uses take 245760 bytes, but UB holds 196608" in done.stderr
    done, _ = launch("run", "automatic", "crowded", [data], mode=2)
    assert "the tiles whose uses interleave take 245760 bytes" in done.stderr


def test_the_profile_says_whose_placement_it_is():
    done, report = launch("profile", "automatic", "softmax", softmax_arrays())
    assert "tilepod has placed its tiles" in done.stdout + done.stderr
    assert [kernel["automatic"] for kernel in report["kernels"]] == [True]
    done, report = launch("profile", "910", "windows", [np.zeros(512, "f4")])
    assert "tilepod has placed" not in done.stdout + done.stderr
    assert [kernel["automatic"] for kernel in report["kernels"]] == [False]
