"""Did it get faster: --baseline, --max-slowdown and sweep --predict."""

import json
from pathlib import Path

import pytest
from harness import TILEPOD, run
from profiling import HERE, SCALE, profile


def stored(*arguments):
    _, report = profile("-n", 2, *arguments)
    Path("profile.json").rename("before.json")
    return report


def test_the_same_run_passes_the_strictest_gate_however_the_baseline_is_saved():
    Path("saved.json").write_text("\ufeff" + json.dumps(stored(SCALE, 2), indent="\t"), newline="\r\n")
    result, report = profile("-n", 2, "--baseline", "saved.json", "--max-slowdown", 0, SCALE, 2)
    assert "Against the baseline it is as fast" in result.stderr
    assert [kernel["lines"] for kernel in report["baseline"]["kernels"]] == [[], []]


def test_a_slowdown_over_the_limit_fails():
    before = stored(SCALE, 4)
    percent = 100 * (profile("-n", 2, SCALE, 2)[1]["total_us"] / before["total_us"] - 1)
    assert percent > 20
    for limit, status in ((percent + 1, 0), (percent - 1, 3)):
        flags = ["--baseline", "before.json", "--max-slowdown", f"{limit}%", "--json", "after.json"]
        result = run(TILEPOD, "profile", "-n", 2, *flags, SCALE, 2)
        assert (result.returncode, "has grown by more than" in result.stderr) == (status, status != 0)
        assert "Against the baseline it is slower" in result.stderr
        assert json.loads(Path("after.json").read_text())["baseline"]["too_slow"] == (status != 0)


def test_a_line_is_followed_when_an_edit_moves_it():
    source = Path("kernel.cpp")
    source.write_text(SCALE.read_text())
    stored(source, 2)
    source.write_text("#define TILE 8192\n\n" + SCALE.read_text())
    result, report = profile("-n", 2, "--baseline", "before.json", source, 2)
    (load,) = [line for line in report["baseline"]["kernels"][0]["lines"] if line["op"] == "TLOAD"]
    assert "TLOAD" in source.read_text().splitlines()[load["line"] - 1]
    assert 0 < load["after_us"] < load["before_us"] / 2
    assert "Against the baseline it is faster" in result.stderr
    assert f"kernel.cpp:{load['line']}  TLOAD\n" in result.stderr


def test_a_report_of_the_first_release_is_a_baseline():
    old = HERE / "stored/profile_1.json"
    changes = profile("-n", 2, "--baseline", old, SCALE, 2)[1]["baseline"]
    launches = json.loads(old.read_text())["kernels"]
    span = max(one["start_us"] + one["time_us"] for one in launches) - min(one["start_us"] for one in launches)
    assert changes["total"]["before_us"] == pytest.approx(span)
    assert [kernel["name"] for kernel in changes["kernels"] if all(kernel["time"].values())] == ["scale", "meet"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is no report of tilepod profile --json"),
        ('{"schema": 1, "findings": []}', "is no report of tilepod profile --json"),
        ('{"schema": 9}', "has the schema 9"),
        ('{"schema": 1, "chip": "950", "total_us": 0, "kernels": [], "status": "not-built"}', "holds no kernel"),
        ("[" * 10_000, "nested over 16 deep"),
    ],
    ids=range(5),
)
def test_a_bad_baseline_is_refused_before_the_run(text, message):
    Path("bad.json").write_text(text)
    result = run(TILEPOD, "profile", "--baseline", "bad.json", "echo", "ran")
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_report_does_not_replace_its_baseline():
    before = stored(SCALE, 2)
    result = run(TILEPOD, "profile", "-n", 2, "--baseline", "before.json", "--json", "before.json", SCALE, 4)
    assert (result.returncode, json.loads(Path("before.json").read_text())) == (2, before)


def test_a_sweep_finds_the_fastest_blocks_and_tile():
    flags = ["-n", "1,2", "--blocks", "1,8", "--set", "tile=1024,8192", "-DTILE={tile}", "--json", "sweep.json"]
    result = run(TILEPOD, "sweep", "--predict", *flags, SCALE, "{blocks}")
    assert result.returncode == 0, result.stdout + result.stderr
    report = json.loads(Path("sweep.json").read_text())
    fastest = [report["points"][index] for index in report["fastest"]]
    assert [(one["ranks"], one["blocks"], one["values"]) for one in fastest] == [
        (n, 8, {"tile": "8192"}) for n in (1, 2)
    ]
    assert fastest[1]["predicted_us"] == profile("-n", 2, "-DTILE=8192", SCALE, 8)[1]["total_us"]
    assert len(report["points"]) == 8
    assert all(f"{point['predicted_us']:.1f} us" in result.stdout for point in report["points"])
    assert "The fastest is ranks=2 blocks=8 tile=8192" in result.stdout


def test_a_point_that_fails_is_not_the_fastest():
    result = run(TILEPOD, "sweep", "--predict", "-n", 1, "--set", "count=x,1", SCALE, "{count}")
    assert result.returncode == 1
    assert "The fastest is ranks=1 count=1" in result.stdout
