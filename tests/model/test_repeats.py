"""A run without data takes short cuts, which must not show."""

import os

import pytest
from harness import TILEPOD, run
from profiling import profile, slow_kernel


def test_repeated_instructions_cost_the_same_without_data():
    _, plain = profile(os.environ["SLOW_KERNELS"], "--gtest_filter=Repeats.products", ENDING=0)
    _, quick = slow_kernel("Repeats.products", ENDING=0)
    assert any("too many instructions" in note for note in quick["notes"]), "or no short cut is taken"
    assert quick["summary"] == plain["summary"]
    counts = [(line["op"], line["count"]) for line in quick["summary"][0]["lines"] if line["op"].startswith("T")]
    assert sorted(counts) == [("TEXTRACT", 60_000), ("TEXTRACT", 60_000), ("TMATMUL", 60_000)]


@pytest.mark.parametrize(("ending", "cause"), [(1, "does not fit the 32x64"), (2, "wrote one of 64 columns")])
def test_a_fault_in_the_last_repeat_is_found_without_data(ending, cause):
    kernels = os.environ["SLOW_KERNELS"]
    result = run(TILEPOD, "profile", "--no-data", kernels, "--gtest_filter=Repeats.products", ENDING=ending)
    assert result.returncode != 0
    assert cause in result.stdout + result.stderr


def test_a_core_may_have_any_number_of_different_ops():
    (kernel,) = slow_kernel("Repeats.more_forms_than_a_core_keeps")[1]["summary"]
    assert [(line["count"], line["bytes"]) for line in kernel["lines"] if line["op"] == "TLOAD"] == [
        (2 * 8192, 2 * 4 * sum(range(8193)))
    ]


def test_downloads_stay_right_without_data():
    assert "[  PASSED  ] 1 test" in slow_kernel("Repeats.a_download_of_zeros_overwrites_pinned_memory")[0].stdout
