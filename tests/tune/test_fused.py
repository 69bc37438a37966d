"""`tilepod tune` of a fused operator: its times are those of the running kernels, and its winner runs."""

import json
from pathlib import Path

import pytest
from harness import TILEPOD, output_of
from tuning import Tuned, refusal


def time_of_kernels(name, candidate, *flags):
    chosen = {
        "--shape": candidate["shape"],
        "--l1": candidate["l1"],
        "--l0": candidate["l0"],
        "--swizzle": candidate["swizzle"],
        "--chunk": [candidate["chunk"]],
        "--cores": [candidate["cube_cores"]],
        "--blocks": [candidate["vector_blocks"]],
    }
    words = [word for flag, values in chosen.items() for word in (flag, "x".join(map(str, values)))]
    output_of(TILEPOD, "bench", name, *words, *flags, "--predict", "-c", 0, "-n", 12, "--json", "rows.json")
    return json.loads(Path("rows.json").read_text())["rows"][0]["time_us"]


@pytest.mark.parametrize(
    ("name", "ranks", "shape"),
    [
        ("gemm_allreduce", 8, "2048x2048x1376"),
        ("gemm_allreduce", 2, "1000x1024x4096"),
        ("gemm_reducescatter", 8, "2048x4096x512"),
        ("gemm_reducescatter", 4, "1024x2048x4096"),
        ("allgather_gemm", 8, "2048x1376x4096"),
        ("allgather_gemm", 3, "1000x3000x1024"),
    ],
)
def test_the_times_are_those_of_the_kernels(name, ranks, shape):
    flags = ["-g", ranks, "--layout-b", "col"]
    tuned = Tuned(name, *flags, "--shape", shape)
    assert (tuned.report["operator"], tuned.report["ranks"]) == (name, ranks)
    assert tuned.winner["time_us"] <= tuned.report["baseline"]["time_us"]
    assert f"config.chunk = {tuned.winner['chunk']};" in tuned.text
    candidates = tuned.winner, tuned.report["baseline"]
    assert all(candidate["vector_blocks"] <= 24 for candidate in candidates)
    times = [time_of_kernels(name, candidate, *flags) for candidate in candidates]
    assert [candidate["time_us"] for candidate in candidates] == pytest.approx(times, rel=0.12)
    assert times[0] < 1.05 * times[1]


def test_pins_hold_and_the_winner_is_verified():
    tuned = Tuned("--op", "allgather_gemm", "-n", 3, "--shape", "300x200x600", "--l1", "64x64x128", "--verify")
    assert [candidate["l1"] for candidate in tuned.candidates] == [[64, 64, 128]]
    assert "verified" in tuned.text


def test_a_list_gets_a_winner_for_each_shape():
    Path("shapes.csv").write_text("M,N,K\n1,1,1\n512,512,512\n")
    tuned = Tuned("gemm_reducescatter", "-n", 128, "--shapes", "shapes.csv")
    assert [candidate["shape"] for candidate in tuned.candidates] == [[1, 1, 1], [512, 512, 512]]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-n", 8], "-n and --system need a fused operator"),
        (["allreduce"], "gemm_allreduce, gemm_reducescatter, allgather_gemm, gemm"),
        (["gemm_allreduce", "--family", "splitk"], "do not apply to gemm_allreduce"),
        (["allgather_gemm", "--layout-a", "col"], "takes a row-major A"),
        (["gemm_allreduce", "--l1", "512x512x512"], "bytes of L1"),
    ],
)
def test_refusals(arguments, words):
    assert words in refusal(*arguments, "--shape", "256x256x256")
