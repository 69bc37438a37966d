"""The text, the JSON and the trace of a profile, for the demo on 8 ranks."""

import json
from pathlib import Path

import pytest
from harness import TILEPOD, run
from profiling import DEMO, slow_kernel


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    files = ["--json", "p.json", "--trace", "p.trace"]
    result = run(TILEPOD, "profile", "-n", 8, *files, DEMO, "1536x1024x2048", cwd=folder)
    assert (result.returncode, "verified" in result.stdout) == (0, True), result.stderr
    return folder, result, json.loads((folder / "p.json").read_text())


def test_kernels(demo):
    _, result, report = demo
    assert (report["schema"], report["chip"], len(report["kernels"])) == (1, "910b1", 16)
    assert "times predicted for the 910b1" in result.stderr
    for kernel in report["kernels"]:
        assert 0 < kernel["lower_bound_us"] <= kernel["time_us"]
        assert all(0 < share <= 1 for share in [*kernel["busy"].values(), kernel["balance"]])
        assert sum(step["time_us"] for step in kernel["critical_path"]) == pytest.approx(kernel["time_us"], rel=0.1)
        assert all(Path(step["file"]).exists() and step["line"] > 0 for step in kernel["critical_path"])
    # A rank fetches its eighth of the product from each peer, and then that peer's sum. Signals add a few words.
    moved = sorted(kernel["remote_bytes"] for kernel in report["kernels"])
    assert moved == pytest.approx([0] * 8 + [2 * 7 * 1536 * 1024 * 2 // 8] * 8, rel=1e-4)


def test_communication_is_not_total_minus_compute(demo):
    (fused,) = demo[2]["fused"]
    compute, communication, total = fused["compute_us"], fused["communication_us"], fused["total_us"]
    assert max(compute, communication) <= total < 0.9 * (compute + communication)
    hidden = 1 - (total - max(compute, communication)) / min(compute, communication)
    assert fused["overlap_efficiency"] == pytest.approx(hidden)


def test_trace_has_arrows_from_notify_to_wait(demo):
    events = json.loads((demo[0] / "p.trace").read_text())["traceEvents"]
    starts, ends = ({event["id"]: event for event in events if event["ph"] == phase} for phase in "sf")
    assert starts.keys() == ends.keys()
    assert all(starts[number]["ts"] <= end["ts"] for number, end in ends.items())
    assert any(starts[number]["pid"] != end["pid"] for number, end in ends.items())
    assert {event["pid"] for event in events} == set(range(8))
    last_ends = {}
    for event in events:
        if event["ph"] == "X" and event["name"] not in ("notify", "wait"):
            assert event["ts"] >= last_ends.get((event["pid"], event["tid"]), 0) - 0.002, "slices of a track overlap"
            last_ends[event["pid"], event["tid"]] = event["ts"] + event["dur"]


def test_a_slower_chip_takes_longer():
    times = [
        slow_kernel("Advice.one_stream", "--chip", chip)[1]["fused"][0]["compute_us"] for chip in ("910b1", "910b4")
    ]
    assert times[1] > 1.2 * times[0]


def test_a_report_that_cannot_be_written_is_refused_before_the_run():
    result = run(TILEPOD, "profile", "--html", "missing/p.html", "echo", "ran")
    assert (result.returncode, result.stdout) == (2, "")
    assert "cannot write 'missing/p.html'" in result.stderr
