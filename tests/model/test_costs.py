"""What a core's work costs, and whom the report blames for it."""

import pytest
from profiling import SCALE, profile, slow_kernel


def only_kernel(test, **variables):
    (kernel,) = slow_kernel(test, **variables)[1]["summary"]
    return kernel


def work_of(kernel):
    return kernel["slowest"]["time_us"] - kernel["slowest"]["launch_us"]


def test_scalar_code_takes_time_at_its_own_line():
    short, long = (only_kernel("Cost.scalar_loop", COUNT=count) for count in (100, 400))
    assert work_of(long) == pytest.approx(4 * work_of(short), rel=0.02)
    assert 1 < work_of(short) * 1000 / (100 * 111) < 30, "nanoseconds for each of the 111 steps from 27"
    assert (long["slowest"]["kind"], long["bounded_by"]) == ("scalar", "pipe S")
    assert long["slowest"]["critical_path"][0]["file"].endswith("costs.cpp")


def test_only_sources_in_the_same_banks_conflict():
    together, apart = (only_kernel("Cost.banks", SECOND=second) for second in (0x10000, 0x10100))
    assert work_of(together) / work_of(apart) == pytest.approx(154 / 88, rel=0.05)
    stalls = [sum(line["stalled_us"] for line in one["lines"] if line["op"] == "TADD") for one in (together, apart)]
    assert stalls == pytest.approx([work_of(together) - work_of(apart), 0], abs=0.01)
    assert together["slowest"]["buffer_bytes"] == {"UB": 2 * 4096 * 4}


def test_equal_blocks_before_a_barrier_are_even_and_bound_by_the_launch():
    _, report = slow_kernel("Cost.equal_blocks_before_a_barrier")
    assert report["advice"] == []
    assert report["summary"][0]["slowest"]["balance"] > 0.9
    assert report["summary"][0]["bounded_by"] == "the launch"


@pytest.mark.parametrize("way", range(4), ids=["signals", "pointers", "whole cache", "tile"])
def test_a_poll_lasts_until_its_flag_is_written_in_any_way(way):
    kernel = only_kernel("Cost.hand_over", WAY=way)
    additions = sum(line["busy_us"] for line in kernel["lines"] if line["op"] == "TADDS") * 4
    # Of the 6000 additions, the 4000 of block 0 and the last 500 of block 1 follow each other.
    assert work_of(kernel) == pytest.approx(additions * 4500 / 6000, rel=0.04)


def test_rows_are_summed_by_the_sequence_of_the_vendors_library():
    def cycles(rows):
        (line,) = [line for line in only_kernel("Cost.row_sums", ROWS=rows)["lines"] if line["op"] == "TROWSUM"]
        return line["busy_us"] * 1850 / 100

    # As the intrinsics take that --pto-headers issues for the same tiles.
    assert (cycles(32), cycles(16)) == pytest.approx((258, 277), rel=0.16)


def test_the_slowest_rank_is_the_one_that_others_wait_for():
    result, report = profile("-n", 3, SCALE, 2)
    scale, meet = report["summary"]
    assert (scale["name"], meet["name"], report["slowest_rank"], scale["slowest"]["rank"]) == ("scale", "meet", 1, 1)
    assert scale["imbalance"] == pytest.approx(2 / (4 / 3), rel=0.05)
    assert "rank 1 is the slowest" in result.stderr
    assert meet["slowest"]["work_us"] < 0.2 * max(one["time_us"] for one in report["kernels"] if one["name"] == "meet")
    ends = [one["start_us"] + one["time_us"] for one in report["kernels"]]
    assert report["total_us"] == pytest.approx(max(ends) - report["kernels"][0]["start_us"])
    assert [(one["bytes_read"], one["bytes_written"]) for one in scale["allocations"]] == [(2 << 20, 2 << 20)]


def test_each_kernel_gets_the_error_of_its_kind():
    result, report = profile("-n", 2, SCALE, 2)
    for kernel in report["summary"]:
        median = report["errors"][kernel["slowest"]["kind"]]["median"]
        assert f"error for {kernel['name']} is {100 * median:.0f}% in the median" in result.stderr
    assert [kernel["slowest"]["kind"] for kernel in report["summary"]] == ["vector", "communication"]


def test_one_busy_core_among_idle_ones_gets_advice():
    (advice,) = [one for one in profile("-n", 1, SCALE, 1)[1]["advice"] if one["rule"] == "uneven-blocks"]
    assert "scale keeps 1 of the 48 vector cores busy" in advice["message"]


def test_kernels_on_one_stream_do_not_overlap():
    assert slow_kernel("Advice.one_stream")[1]["fused"][0]["overlap_efficiency"] == 0
