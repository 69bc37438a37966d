"""Fitting a chip to a user's own times."""

import json
from pathlib import Path

import pytest
from harness import TILEPOD, output_of, run
from profiling import SCALE, chip_file, profile


def test_calibration_follows_a_users_measurements():
    """An engine that takes 5 us to start and moves 10 GB/s."""
    Path("mine").mkdir()
    rows = [f"mine;TGET_ASYNC;{size};{5.6 + size / 1e4}" for size in (4096, 65536, 1 << 20, 1 << 22)]
    Path("mine/p2p_bandwidth.csv").write_text("\r\n".join(["chip;op;total_bytes;device_time_us", *rows]))
    output = output_of(TILEPOD, "calibrate", "--measurements", "mine", "-o", "mine.json")
    fitted = chip_file("mine.json")["parameters"]
    assert fitted["dma_bandwidth"]["value"] == pytest.approx(10, rel=0.05)
    assert fitted["l1_row"] == chip_file()["parameters"]["l1_row"]
    verdicts = {line.split(":")[0]: "cannot determine" in line for line in output.splitlines() if "->" in line}
    assert (verdicts["dma_bandwidth"], verdicts["l1_row"]) == (False, True)
    output_of(TILEPOD, "validate", "--measurements", "mine", "--chip", "mine.json", "--json", "errors.json")
    assert json.loads(Path("errors.json").read_text())["families"][0]["p90_error"] < 0.03


def write_runs(*rows):
    Path("mine").mkdir(exist_ok=True)
    heading = "kernel,kind,chip,ranks,command,first_launch,time_us"
    Path("mine/runs.csv").write_text("\n".join([heading, *(",".join(map(str, row)) for row in rows)]))


def test_a_kernel_that_is_left_out_has_no_say_in_its_prediction():
    times = [profile("-n", 1, SCALE, blocks)[1]["summary"][0]["slowest"]["time_us"] for blocks in (1, 2)]
    predictions = []
    for factor in (1, 2):
        write_runs(
            ("one", "vector", "910b1", 1, f"{SCALE} 1", 3, times[0]),
            ("two", "vector", "910b1", 1, f"{SCALE} 2", 3, factor * times[1]),
        )
        output_of(TILEPOD, "calibrate", "--measurements", "mine", "--leave-out", "--json", "e.json", "-o", "c.json")
        predictions.append([row["predicted_us"] for row in json.loads(Path("e.json").read_text())["rows"]])
    assert predictions[0] == pytest.approx(times, rel=0.05)
    assert predictions[1] == pytest.approx([2 * times[0], predictions[0][1]], rel=0.1)
    assert chip_file("c.json")["errors"]["vector"]["median"] > 0.4


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("a", "fast", "910b1", 1, "true", 1, 5), "runs.csv:2"),
        (("a", "vector", "910b1", 1, "true", 1, 5), "true has launched no kernel"),
        (("a", "vector", "910b1", 1, f"{SCALE} 1", 9, 5), "the launches 9 to 9 are to be timed"),
    ],
)
def test_a_bad_run_gets_its_reason(row, message):
    write_runs(row)
    result = run(TILEPOD, "validate", "--measurements", "mine")
    assert result.returncode == 2
    assert message in result.stderr


def test_a_missing_column_is_named_beside_those_that_are_there():
    Path("mine").mkdir()
    Path("mine/runs.csv").write_text("kernel,kind,chip,Command,time_us\na,vector,910b1,true,5\n")
    result = run(TILEPOD, "validate", "--measurements", "mine")
    assert result.returncode == 2
    assert "no column 'command'; the first line names these: kernel, kind, chip, Command, time_us" in result.stderr
