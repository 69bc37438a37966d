"""`tilepod bench`: every operator gives right results in the table of nccl-tests, and bad flags are refused."""

import json
from pathlib import Path

import pytest
from harness import TILEPOD, output_of, run

COLLECTIVES = ["allreduce", "reducescatter", "allgather", "alltoall", "broadcast", "reduce"]
FUSED = ["gemm_allreduce", "gemm_reducescatter", "allgather_gemm"]


def bench(*arguments):
    """The printed rows, split into columns, and the JSON report."""
    output = output_of(TILEPOD, "bench", *arguments, "-n", 2, "--json", "rows.json")
    assert "# Out of bounds values : 0 OK" in output
    assert "this CPU's" in output
    table = [line.split() for line in output.splitlines() if not line.startswith("#")]
    return table, json.loads(Path("rows.json").read_text())


@pytest.mark.parametrize("memory", ["window", "device"])
@pytest.mark.parametrize("name", COLLECTIVES)
def test_collective(name, memory):
    table, report = bench(name, "-g", 3, "-b", 12, "-e", "3M", "-f", 64, "--memory", memory)
    assert [row["bytes"] for row in report["rows"]] == [12, 768, 49152, 3 << 20]
    assert [(row["wrong"], row["in_place"]["wrong"]) for row in report["rows"]] == [(0, 0)] * 4
    assert [(int(row[0]), row[2], row[8], row[12]) for row in table] == [
        (row["bytes"], "float", "0", "0") for row in report["rows"]
    ]


@pytest.mark.parametrize("algorithm", ["ring", "mesh-atomic", "mesh-reduce", "one-shot", "built-in", "two-shot"])
def test_bandwidths_follow_from_the_time(algorithm):
    _, report = bench("all_reduce", "-g", 4, "-b", "64K", "-e", "64k", "--algorithm", algorithm)
    (row,) = report["rows"]
    assert row["algbw"] == pytest.approx(65536 / row["time_us"] / 1e3)
    assert row["busbw"] == pytest.approx(1.5 * row["algbw"])


@pytest.mark.parametrize("name", ["allreduce", "reducescatter", "allgather", "broadcast", "reduce"])
def test_tiers(name):
    _, report = bench(name, "-g", 6, "-b", "96K", "-e", "96K", "--algorithm", "tiered", "--ranks-per-server", 3)
    assert [(row["wrong"], row["in_place"]["wrong"]) for row in report["rows"]] == [(0, 0)]


@pytest.mark.parametrize("memory", ["window", "device"])
def test_uneven_all_to_all(memory):
    _, report = bench("alltoallv", "-g", 3, "-b", 96, "-e", "6M", "-f", 256, "--memory", memory)
    assert [row["wrong"] for row in report["rows"]] == [0, 0, 0]


def test_grouped_gemm():
    _, report = bench("grouped_gemm", "--shape", "500x100x300", "--groups", 9, "--layout-b", "col", "-d", "bf16")
    assert [(row["count"], row["wrong"]) for row in report["rows"]] == [(500 * 100, 0)]


@pytest.mark.parametrize("form", ["latency", "throughput"])
@pytest.mark.parametrize(("name", "dtype"), [("moe_dispatch", "bf16"), ("moe_dispatch", "i8"), ("moe_combine", "bf16")])
def test_moe(name, dtype, form):
    sizes = ["--tokens", 300, "--hidden", 1500, "--topk", 4, "--experts", 12]
    _, report = bench(name, "-g", 3, *sizes, "-d", dtype, "--form", form)
    assert [(row["count"], row["wrong"]) for row in report["rows"]] == [(300 * 4 * 1500, 0)]


def test_root_reduction_and_steps():
    table, _ = bench("reduce", "-g", 2, "-r", 1, "-o", "max", "-b", 0, "-e", 16, "-i", 8, "-c", 0, "-z", 1)
    assert [[*row[:5], row[8]] for row in table] == [
        [str(size), str(size // 4), "float", "max", "1", "N/A"] for size in (0, 8, 16)
    ]


@pytest.mark.parametrize("method", ["single", "pingpong", "async"])
@pytest.mark.parametrize("name", ["put", "get"])
def test_transfer(name, method):
    _, report = bench(name, "-g", 3, "-b", 100, "-e", "1M", "-f", 100, "--method", method, "--blocks", 3)
    assert [(row["bytes"], row["wrong"]) for row in report["rows"]] == [(100, 0), (10_000, 0), (1_000_000, 0)]


@pytest.mark.parametrize("family", ["basic", "padding", "splitk", "epilogue"])
def test_gemm(family):
    _, report = bench("gemm", "--shape", "200x300x700", "--family", family, "--layout-a", "col", "--layout-b", "nz")
    (row,) = report["rows"]
    assert (row["count"], row["wrong"]) == (200 * 300, 0)
    assert row["gflops"] == pytest.approx(2 * 200 * 300 * 700 / row["time_us"] / 1e3)


@pytest.mark.parametrize("mode", ["compute", "communication", "sequential", "overlapped"])
@pytest.mark.parametrize("name", FUSED)
def test_fused(name, mode):
    _, report = bench(name, "-g", 3, "--shape", "300x260x100", "--mode", mode)
    assert [row["wrong"] for row in report["rows"]] == [None if mode.startswith("com") else 0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["allreduced"], "the operator is 'allreduced', but must be one of allreduce, "),
        (["allreduce", "-d", "double"], "is 'double', but must be one of f16, bf16, f32, i32"),
        (["allreduce", "-b", "1M", "-e", "1K"], "-b is 1048576 bytes, which is more than the 1024 of -e"),
        (["allreduce", "-e", "3G"], "-e is '3G', but must be a size"),
        (["allreduce", "-i", 1], "has over 4096 sizes"),
        (["allreduce", "--algorithm", "mesh-atomic", "-o", "min"], "MeshAtomic can only add"),
        (["allgather", "-o", "max"], "--op does not apply to allgather"),
        (["broadcast", "-g", 2, "-r", 2], "the root is 2, but there are 2 ranks"),
        (["gemm", "--shape", "8x0x8"], "the shape is 8x0x8"),
        (["gemm", "--l1", "256x256x256"], "bytes of L0C, which has 131072"),
        (["put", "--json", "missing/rows.json"], "cannot write 'missing/rows.json'"),
    ],
)
def test_refusal(arguments, message):
    result = run(TILEPOD, "bench", *arguments)
    assert result.returncode == 2
    assert message in result.stderr


def test_a_small_window_is_named():
    result = run(TILEPOD, "bench", "allreduce", "-g", 2, HCCL_BUFFSIZE=8)
    assert result.returncode == 2
    assert "the window is too small" in result.stderr
