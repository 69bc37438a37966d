"""The model against the published times, and the operators against their bounds. No time here is this machine's."""

import json
from pathlib import Path

import pytest
from harness import TILEPOD, output_of


def report_of(*arguments):
    output = output_of(TILEPOD, *arguments, "--json", f"{arguments[0]}.json")
    return output, json.loads(Path(f"{arguments[0]}.json").read_text())


def predicted(*arguments):
    output, report = report_of("bench", *arguments, "--predict", "-n", 2, "-c", 0)
    assert "The times are predicted for the 910b1" in output
    return report["rows"][0]["time_us"]


def test_published_times():
    _, report = report_of("validate")
    families = {family["family"]: family for family in report["families"]}
    assert sorted(families) == ["atomics", "copy", "gemm", "get", "kernels", "memory", "moe", "vector"]
    assert all(family["median_error"] <= 0.17 and family["p90_error"] <= 0.4 for family in families.values())
    (single,) = [kind for kind in report["kinds"] if kind["kind"] == "single device"]
    assert single["median_error"] <= 0.1
    assert single["p90_error"] <= 0.25
    pairs = [pair["is_right"] for family in families.values() for pair in family["pairs"]]
    assert sum(pairs) == len(pairs) > 50


@pytest.mark.parametrize(("cores", "layout"), [(16, "a word for each core, 512 bytes apart"), (32, "one shared word")])
def test_atomics(cores, layout):
    output, report = report_of("bench", "atomic", "--predict", "--chip", 950, "--blocks", cores, "-n", 20)
    assert f"Recommended for {cores} cores: {layout}" in output
    assert [(row["stride_bytes"], row["wrong"], "published_ns" in row) for row in report["rows"]] == [
        (stride, 0, True) for stride in (0, 4, 64, 128, 256, 512)
    ]


def test_atomics_on_this_cpu_validate_their_counters():
    _, report = report_of("bench", "atomic", "-n", 5)
    assert [(row["cores"], row["wrong"]) for row in report["rows"]] == [
        (n, 0) for n in (4, 8, 16, 32) for _ in range(6)
    ]


def link_bound(size):
    return 2 * size / (8 * 20e3)


def test_the_fused_operator_hides_its_communication():
    shape = ["--shape", "5416x1408x6144", "--layout-b", "col"]
    best_gemm = report_of("tune", *shape)[1]["candidates"][0]["time_us"]
    assert 1 < predicted("gemm_allreduce", "-g", 8, *shape) / best_gemm <= 1.15
    assert predicted("gemm_allreduce", "-g", 8, *shape, "--mode", "communication") <= 1.25 * link_bound(5416 * 1408 * 2)


@pytest.mark.parametrize(
    "name",
    [
        "reducescatter",
        "allgather",
        "alltoall",
        "broadcast",
        "reduce",
        "put",
        "get",
        "gemm_reducescatter",
        "allgather_gemm",
    ],
)
def test_every_operator_is_predicted_to_take_longer_for_more(name):
    small, large = (predicted(name, "-g", 2, "-b", size, "-e", size) for size in ("64K", "4M"))
    assert 10 < small < large / 2
