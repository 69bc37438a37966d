"""`tilepod golden` against NumPy."""

import os
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from arrays import TYPES, Golden, compare, narrowed, widened
from harness import TILEPOD, eventually, finish, run, started

PATTERNS = ["zeros", "ones", "random", "extreme"]
RANKS = 3


def assert_results(golden, expected):
    name = golden.config["golden_dtype"]
    for rank, values in expected.items():
        np.testing.assert_array_equal(golden.read(rank, "golden"), widened(narrowed(values, name), name))
        assert np.isfinite(golden.read(rank, "golden")).all()
    assert len(list(golden.folder.glob("*_golden.*"))) == len(expected)


@pytest.mark.parametrize("name", TYPES)
@pytest.mark.parametrize("pattern", PATTERNS)
def test_collectives(name, pattern):
    def made(operation, *flags):
        shutil.rmtree("golden", ignore_errors=True)
        golden = Golden(operation, "-n", RANKS, "--count", 101, "--dtype", name, "--pattern", pattern, *flags)
        return golden, np.stack(golden.all("input"))

    ranks = range(RANKS)
    for reduction in "sum", "max", "min":
        golden, inputs = made("allreduce", "--op", reduction)
        assert_results(golden, dict.fromkeys(ranks, getattr(inputs, reduction)(axis=0)))
    golden, inputs = made("reducescatter", "--npy")
    assert_results(golden, dict(enumerate(inputs.sum(axis=0).reshape(RANKS, 101))))
    golden, inputs = made("reduce", "--root", 2)
    assert_results(golden, {2: inputs.sum(axis=0)})
    golden, inputs = made("allgather")
    assert_results(golden, dict.fromkeys(ranks, inputs.ravel()))
    golden, inputs = made("alltoall")
    assert_results(golden, {rank: inputs.reshape(RANKS, RANKS, 101)[:, rank].ravel() for rank in ranks})
    golden, inputs = made("broadcast", "--root", 1)
    assert_results(golden, dict.fromkeys(ranks, inputs[1]))


@pytest.mark.parametrize("name", ["f16", "bf16", "f32", "i8"])
@pytest.mark.parametrize("pattern", ["ones", "random", "extreme"])
def test_fused_operators(name, pattern):
    flags = ["-n", RANKS, "--shape", "10x37x70", "--dtype", name, "--pattern", pattern, "--npy"]
    golden = Golden("gemm_allreduce", *flags, "--layout-a", "col", "--layout-b", "col")
    total = sum(a @ b for a, b in zip(golden.all("input"), golden.all("input_b"), strict=True))
    assert_results(golden, dict.fromkeys(range(RANKS), total))

    golden = Golden("gemm_reducescatter", *flags, "--layout-b", "nz")
    plain = [b.transpose(1, 0, 2).reshape(80, -1)[:70, :37] for b in golden.all("input_b")]
    total = sum(a @ b for a, b in zip(golden.all("input"), plain, strict=True))
    assert_results(golden, dict(enumerate(np.array_split(total, RANKS))))

    golden = Golden("allgather_gemm", *flags)
    assert_results(golden, {rank: np.vstack(golden.all("input")) @ b for rank, b in enumerate(golden.all("input_b"))})


def integers(golden, role):
    return [np.load(golden.folder / f"rank{rank}_{role}.npy") for rank in range(RANKS)]


def test_uneven_all_to_all():
    golden = Golden("alltoallv", "-n", RANKS, "--count", 50, "--npy", "--seed", 2)
    sent = np.stack(integers(golden, "send_counts"))
    assert (sent.dtype, len(set(sent.ravel())) > 5) == (np.int64, True)
    np.testing.assert_array_equal(np.stack(integers(golden, "recv_counts")), sent.T)
    shares = [np.split(data, counts.cumsum()[:-1]) for data, counts in zip(golden.all("input"), sent, strict=True)]
    assert_results(golden, {rank: np.concatenate([one[rank] for one in shares]) for rank in range(RANKS)})


@pytest.mark.parametrize(("name", "layout"), [("bf16", "row"), ("i8", "col")])
def test_grouped_gemm(name, layout):
    flags = ["--shape", "50x37x70", "--groups", 5, "--dtype", name, "--layout-b", layout, "--npy"]
    golden = Golden("grouped_gemm", "-n", RANKS, *flags)
    expected = {}
    for rank, counts in enumerate(integers(golden, "counts")):
        assert (counts.sum(), counts.min()) == (50, 0)
        weights = golden.read(rank, "input_b") if layout == "row" else golden.read(rank, "input_b").transpose(0, 2, 1)
        groups = np.split(golden.read(rank, "input"), counts.cumsum()[:-1])
        expected[rank] = np.vstack([rows @ b for rows, b in zip(groups, weights, strict=True)])
    assert_results(golden, expected)


MOE = ["-n", RANKS, "--tokens", 7, "--hidden", 20, "--topk", 3, "--experts", 30, "--npy"]


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("name", ["bf16", "i8"])
def test_moe_dispatch(name, pattern):
    golden = Golden("moe_dispatch", *MOE, "--dtype", name, "--pattern", pattern)
    experts = np.concatenate(integers(golden, "expert_ids")).ravel()
    tokens = widened(np.concatenate(integers(golden, "input")), "bf16").astype(np.float32)
    counts = np.bincount(experts, minlength=30)
    np.testing.assert_array_equal(np.concatenate(integers(golden, "golden_counts")), counts)
    assert counts.min() == 0
    rows = tokens[experts.argsort(kind="stable") // 3]
    if name == "i8":
        largest = np.abs(rows).max(axis=1, keepdims=True)
        np.testing.assert_array_equal(np.concatenate(integers(golden, "golden_scales")), largest.ravel() / 127)
        rows = np.rint(rows * (np.float32(127) / np.where(largest > 0, largest, np.float32(1))))
    assert_results(golden, dict(enumerate(np.split(rows, counts.cumsum()[9:29:10]))))


@pytest.mark.parametrize("pattern", PATTERNS)
def test_moe_combine(pattern):
    golden = Golden("moe_combine", *MOE, "--dtype", "f16", "--pattern", pattern)
    places = np.concatenate(integers(golden, "expert_ids")).ravel().argsort(kind="stable").argsort()
    rows = np.concatenate(golden.all("input"))[places].reshape(RANKS, 7, 3, 20)
    sums = (rows * np.stack(integers(golden, "weights"))[..., None]).sum(axis=2)
    assert_results(golden, dict(enumerate(sums)))
    golden.write_outputs(sums)
    assert compare(golden.folder, golden.folder).returncode == 0
    golden.write_outputs(sums + np.maximum(np.abs(sums), 1) / 4)
    assert compare(golden.folder, golden.folder).returncode == 1


def test_patterns():
    def inputs(pattern, *flags):
        return np.stack(Golden("allgather", "--dtype", "f16", "--pattern", pattern, *flags).all("input"))

    assert (inputs("zeros") == 0).all()
    assert (inputs("ones") == 1).all()
    assert {65504, -65504, 2.0**-14, 3 * 2.0**-24, 0} <= set(inputs("extreme").ravel())
    assert (inputs("random", "--seed", 5) == inputs("random", "--seed", 5)).all()
    assert (inputs("random", "--seed", 5) == inputs("random", "--seed", 6)).mean() < 0.01
    assert inputs("random").std() == pytest.approx(16 / 12**0.5, rel=0.05)


def test_nothing_is_overwritten_without_force():
    Path("golden").mkdir()
    Path("golden/rank7_golden.bin").write_text("mine")
    result = run(TILEPOD, "golden", "allreduce")
    assert (result.returncode, "rank7_golden.bin exists; give --force" in result.stderr) == (2, True)
    assert [path.read_text() for path in Path("golden").iterdir()] == ["mine"]


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_force_replaces_a_golden_folder_with_its_outputs_and_nothing_else():
    Golden("allreduce", "-n", 3).write_outputs([np.zeros(1)] * 3)
    Path("golden/notes.txt").write_text("mine")
    Golden("allgather", "-n", 2)
    Golden("allgather", "-n", 2, folder="fresh")
    assert contents("golden") == contents("fresh") | {"notes.txt": b"mine"}
    Path("golden/config.json").write_text('{"hidden_size": 4096}')
    assert "is no golden folder" in run(TILEPOD, "golden", "allreduce", "--force").stderr


def test_a_folder_appears_whole_or_not_at_all():
    with started(TILEPOD, "golden", "allreduce", "--count", 200_000_000, "-n", 2) as writer:
        eventually(os.listdir)
        writer.send_signal(signal.SIGINT)
        assert (finish(writer).returncode, os.listdir()) == (-signal.SIGINT, [])
    assert (run("prlimit", "--fsize=1000", TILEPOD, "golden", "allreduce").returncode, os.listdir()) == (2, [])


def test_of_two_writers_one_succeeds_whole():
    flags = ["allreduce", "-n", 2, "--count", 1_000_000, "--seed"]
    with started(TILEPOD, "golden", *flags, 0) as first, started(TILEPOD, "golden", *flags, 1) as second:
        statuses = [finish(writer).returncode for writer in (first, second)]
    Golden(*flags, statuses.index(0), folder="alone")
    assert (sorted(statuses), contents("golden") == contents("alone")) == ([0, 2], True)


def test_a_stored_folder_of_version_1_opens_whole():
    stored = Path(__file__).parent / "stored/golden_1"
    golden = Golden("allreduce", "-n", 2, "--count", 8, "--dtype", "i16", "--seed", 1)
    golden.write_outputs(golden.all("golden"))
    assert compare("golden", stored).stdout.count("all 8 elements match (i16") == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["allreduced"], "the operator is 'allreduced', but must be one of allreduce, "),
        (["allreduce", "-n", 129], "there are 129 ranks, but must be 1 to 128"),
        (["allreduce", "--count", 0], "the count is 0"),
        (["alltoall", "-n", 64, "--count", 1 << 36], "but the disk of golden has"),
        (["allgather", "--op", "max"], "--op does not apply to allgather"),
        (["reduce", "--root", 8], "the root is 8, but there are 8 ranks"),
        (["gemm_allreduce", "--dtype", "i32"], "a GEMM takes f16, bf16, f32 or i8, not i32"),
        (["gemm_allreduce", "--shape", "99999x99999x8"], "no matrix may have over 2^28 elements"),
    ],
)
def test_refusal(arguments, message):
    result = run(TILEPOD, "golden", *arguments)
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr
