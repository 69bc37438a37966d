"""Chip files: copied, changed and spoilt."""

import json
from pathlib import Path

import pytest
from harness import TILEPOD, run
from profiling import HERE, chip_file, slow_kernel


@pytest.mark.parametrize("name", ["910b1", "910b2", "910b3", "910b4", "910c", "950"])
def test_a_copy_reads_back_however_it_is_saved(name):
    chip = chip_file(name)
    assert all(parameter["unit"] and parameter["source"] for parameter in chip["parameters"].values())
    Path("copy.json").write_text("\ufeff" + json.dumps(chip, indent="\t", sort_keys=True), newline="\r\n")
    assert chip_file("copy.json") == chip


def test_a_stored_file_of_version_1_opens_whole():
    stored = HERE / "stored/chip_1.json"
    assert chip_file(stored)["parameters"].items() >= json.loads(stored.read_text())["parameters"].items()
    assert chip_file(stored)["parameters"]["core_start"]["value"] == 0, "its kernel_start has the cores' share"


def test_a_changed_parameter_changes_the_prediction():
    link = {"link_write_bandwidth": {"value": 5, "unit": "GB/s", "source": "assumed"}}
    Path("slow.json").write_text(json.dumps({"schema": 1, "name": "slow", "base": "910b1", "parameters": link}))
    _, report = slow_kernel("NoAdvice.*", "--chip", "slow.json")
    assert report["chip"] == "slow"
    assert report["kernels"][0]["link_gbs"] == pytest.approx(5, rel=0.1)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda chip: chip.update(schema=3), "schema: it must be"),
        (lambda chip: chip.update(base="910z"), "base: '910z' is not one of"),
        (lambda chip: chip.update(colour=1), "colour: there is no such key"),
        (lambda chip: chip["parameters"].pop("clock"), "clock: it is missing"),
        (lambda chip: chip["parameters"].update(clokc={}), "clokc: there is no such parameter"),
        (lambda chip: chip["parameters"].update(clock=1850), "clock: it must be {"),
        (lambda chip: chip["parameters"]["clock"].update(unit="GHz"), "clock: the unit is 'GHz', but must be 'MHz'"),
        (lambda chip: chip["parameters"]["clock"].update(value=-1), "clock: the value is -1"),
        (lambda chip: chip["parameters"]["clock"].pop("source"), 'clock: "source" is missing'),
        (lambda chip: chip["parameters"]["l2_line"].update(value=500), "l2_line: 500 is no power of two"),
        (lambda chip: chip["parameters"]["cube_cores"].update(value=8), "must be twice the 8 cube cores"),
    ],
)
def test_a_bad_file_gets_the_key_and_the_reason(spoil, message):
    chip = chip_file()
    spoil(chip)
    Path("bad.json").write_text(json.dumps(chip))
    result = run(TILEPOD, "profile", "--chip", "bad.json", "true")
    assert result.returncode == 2
    assert "bad.json: " in result.stderr
    assert message in result.stderr
