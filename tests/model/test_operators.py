"""The operators' defaults, as the model times them on 8 x 910B."""

import json
from pathlib import Path

import pytest
from harness import TILEPOD, output_of

BYTES_PER_MICROSECOND = 20e3  # of a link, for its bound


def predicted(*arguments, launches=4):
    output_of(TILEPOD, "bench", *arguments, "--predict", "-c", 0, "-n", launches, "--json", "rows.json")
    return json.loads(Path("rows.json").read_text())["rows"][0]["time_us"]


def collective(name, size, *flags, launches=4):
    return predicted(name, "-b", size, "-e", size, *flags, launches=launches)


@pytest.mark.parametrize("size", [4 << 20, 32 << 20])
@pytest.mark.parametrize(("name", "passes"), [("allreduce", 2), ("allgather", 1), ("reducescatter", 1)])
def test_a_collective_is_near_the_link_bound(name, passes, size):
    assert 0.74 < collective(name, size, launches=10) / (passes * size / 8 / BYTES_PER_MICROSECOND) <= 1.25


@pytest.mark.parametrize("name", ["allreduce", "allgather", "reducescatter"])
def test_tiers_are_the_default_where_they_pay(name):
    flat = collective(name, "8M", "-g", 16, "--algorithm", "two-shot", launches=2)
    assert collective(name, "8M", "-g", 16, launches=2) < 0.6 * flat


def test_the_servers_are_those_of_the_system():
    mesh = {"name": "mesh", "devices": 4, "shape": "mesh"}
    slow = {"name": "slow", "devices": 8, "shape": "switch", "read_bandwidth": 5, "write_bandwidth": 5, "latency": 2000}
    Path("fours.json").write_text(json.dumps({"schema": 1, "name": "fours", "tiers": [mesh, slow]}))
    times = [
        collective("allreduce", "4M", "--system", "fours.json", *flags)
        for flags in ([], ["--ranks-per-server", 4], ["--algorithm", "two-shot"])
    ]
    assert times[0] == times[1] < 0.6 * times[2]


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("allgather_gemm", "2048x1536x4096"),
        ("allgather_gemm", "2048x1920x5120"),
        ("gemm_reducescatter", "2048x4096x512"),
        ("gemm_reducescatter", "2048x4096x1792"),
        ("gemm_allreduce", "2048x4096x1376"),
        ("gemm_allreduce", "2048x4096x2816"),
    ],
)
def test_a_fused_operator_hides_three_quarters(name, shape):
    compute, communication, total = (
        predicted(name, "--shape", shape, "--layout-b", "col", "--mode", mode, launches=6)
        for mode in ("compute", "communication", "overlapped")
    )
    assert 1 - (total - max(compute, communication)) / min(compute, communication) >= 0.75


@pytest.mark.parametrize("name", ["moe_dispatch", "moe_combine"])
def test_each_form_of_moe_wins_at_its_size(name):
    def times(tokens):
        return [predicted(name, "--tokens", tokens, "--form", form, launches=2) for form in ("latency", "throughput")]

    latency, throughput = times(32)
    assert latency < throughput
    latency, throughput = times(1024)
    # A token crosses a link once, however many of its experts lie behind it: two in three do.
    assert throughput <= min(latency * 1.05, 1.25 * 1024 * 2 / 3 * 7168 * 2 / BYTES_PER_MICROSECOND)
