"""What CI and agents read: JSON of run, compare and sweep, and SARIF and JUnit of check."""

import json
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import jsonschema
import numpy as np
import pytest
from harness import TILEPOD, run

SCHEMA = Path(TILEPOD).parents[1] / "sarif-schema.json"
NAME = "a <kernel> & 核.cpp"
SOURCE = """\
#include <pto/pto-inst.hpp>
#include <tilepod/ops/device.hpp>
#include <unistd.h>
#include "mode.hpp"
__global__ AICORE void fill(__gm__ float* out) {
  pto::GlobalTensor<float, pto::Shape<1, 1, 1, 1, 8>, pto::Stride<8, 8, 8, 8, 1>> row(out + (kMode == 3 ? 64 : 0));
  pto::Tile<pto::TileType::Vec, float, 1, 8> tile;
  pto::TASSIGN(tile, 0);
  pto::TEXPANDS(tile, kMode == 2 ? get_block_idx() : 1.0F);
  pipe_barrier(PIPE_ALL);
  pto::TSTORE(row, tile);
}
int main() {
  aclrtSetDevice(0);
  const tilepod::ops::DeviceArray<float> out(8);
  fill<<<kMode == 1 || kMode == 2 ? 2 : 1>>>(out.data());
  aclrtSynchronizeDevice();
  if (kMode == 5) pause();
  return kMode == 4;
}
"""
CLEAN, WARNS, RACES, OVERRUNS, FAILS, HANGS = range(6)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One for all tests, which then share their builds."""
    made = tmp_path_factory.mktemp("reports")
    (made / NAME).write_text(SOURCE)
    (made / "headers").mkdir()
    (made / "headers/mode.hpp").write_text("constexpr int kMode = MODE;\n")
    return made


def tilepod(folder, command, mode, *options):
    return run(TILEPOD, command, "-I", "headers", f"-DMODE={mode}", *options, NAME, cwd=folder)


@pytest.mark.parametrize(
    ("mode", "status", "exit_status", "words"),
    [
        (CLEAN, "clean", 0, ""),
        (OVERRUNS, "findings", 3, f"{NAME}:11: TSTORE: out of bounds"),
        (FAILS, "failed", 1, "exited with status 1"),
        (HANGS, "timeout", 3, "has not finished"),
        ("oops", "not-built", 2, ""),
    ],
)
def test_the_json_of_run(folder, mode, status, exit_status, words):
    result = tilepod(folder, "run", mode, "--timeout", 1 if mode == HANGS else 100, "--json", "-")
    report = json.loads(result.stdout)
    assert (report["status"], report["exit_status"], result.returncode) == (status, exit_status, exit_status)
    assert words in report["message"]


def test_flags_are_only_for_a_source_file(folder):
    result = run(TILEPOD, "check", "-D", "X", "true")
    assert (result.returncode, result.stderr) == (
        2,
        "tilepod: -DX is for building a source file, but the program is 'true'\n",
    )
    Path("loose.cpp").write_text("#include <pto/pto-inst.hpp>\nint main() { return sizeof(tilepod::Half) - 2; }\n")
    assert run(TILEPOD, "run", "loose.cpp").returncode == 0
    assert "--strict" in run(TILEPOD, "profile", "--strict", "loose.cpp").stderr


@pytest.mark.parametrize(
    ("mode", "options", "exit_status", "levels", "failures", "errors"),
    [
        (CLEAN, ["--werror"], 0, [], 0, 0),
        (WARNS, [], 0, ["warning"], 0, 0),
        (WARNS, ["--werror"], 3, ["error"], 1, 0),
        (RACES, [], 3, ["error"], 1, 0),
        (FAILS, [], 1, [], 0, 1),
        ("oops", [], 2, [], 0, 1),
    ],
)
def test_sarif_and_junit(folder, mode, options, exit_status, levels, failures, errors):
    result = tilepod(folder, "check", mode, *options, "--sarif", "log.sarif", "--junit", "log.xml")
    log = json.loads((folder / "log.sarif").read_text())
    jsonschema.validate(log, json.loads(SCHEMA.read_text()))
    (only,) = log["runs"]
    assert (result.returncode, [found["level"] for found in only["results"]]) == (exit_status, levels)
    assert only["invocations"][0]["executionSuccessful"] == (errors == 0)
    for found in only["results"]:
        place = found["locations"][0]["physicalLocation"]
        assert (unquote(place["artifactLocation"]["uri"]), place["region"]["startLine"]) == (NAME, 11)
        assert only["tool"]["driver"]["rules"][found["ruleIndex"]]["id"] == found["ruleId"] == "race"
    suite = ElementTree.parse(folder / "log.xml").getroot()
    assert [len(suite.findall(f".//{kind}")) for kind in ("failure", "error")] == [failures, errors]
    assert [case.get("name") for case in suite.iter("testcase")] == [f"race at {NAME}:11"] * len(levels) + ["the run"]


def test_the_json_of_sweep(folder):
    result = tilepod(folder, "sweep", "{mode}", "-n", 1, "--repeat", 1, "--set", "mode=0,2", "--json", "-")
    report = json.loads(result.stdout)
    assert (result.returncode, report["status"], report["smallest_failure"]) == (3, "failed", 1)
    points = [(point["values"], point["status"], point["cause"]) for point in report["points"]]
    assert points == [({"mode": "0"}, "passed", ""), ({"mode": "2"}, "failed", "race")]


def test_the_json_of_compare():
    def report_of(*values):
        np.save("actual.npy", np.array(values, np.float32))
        result = run(TILEPOD, "compare", "--json", "report.json", "actual.npy", "expected.npy")
        return result.returncode, json.loads(Path("report.json").read_text())

    np.save("expected.npy", np.array([1, 2, 3], np.float32))
    status, report = report_of(1, np.nan, 3)
    (pair,) = report["arrays"]
    assert (status, report["status"], pair["elements"], pair["wrong"]) == (1, "failed", 3, 1)
    assert pair["worst"] == {"index": 1, "actual": "nan", "expected": 2}
    assert [(status, report["status"]) for status, report in (report_of(1, 2, 3), report_of(1))] == [
        (0, "passed"),
        (2, "not-compared"),
    ]
