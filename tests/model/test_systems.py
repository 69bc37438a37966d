"""Systems: their files, their routes, and the peers that they cannot reach."""

import json
from pathlib import Path

import pytest
from harness import TILEPOD, output_of, run
from profiling import slow_kernel

PUT_BYTES = 16 << 20


def system_file(name):
    return json.loads(output_of(TILEPOD, "system", name))


def tier(name, devices, shape, rate, **more):
    rates = {"read_bandwidth": rate, "write_bandwidth": rate, "latency": 100}
    return {"name": name, "devices": devices, "shape": shape, **rates, **more}


def own_system(*tiers):
    Path("own.json").write_text(json.dumps({"schema": 1, "name": "own", "tiers": tiers}))
    return ["--system", "own.json"]


def puts(ranks, first, *flags):
    """The report, and the rate in GB/s at which rank 0 receives."""
    _, report = slow_kernel("Cost.puts", *flags, RANKS=ranks, FIRST=first)
    longest = max(kernel["time_us"] - kernel["launch_us"] for kernel in report["kernels"])
    return report, (ranks - first) * PUT_BYTES / longest / 1000


@pytest.mark.parametrize("name", ["910b", "910c", "950", "950-clos"])
def test_a_copy_reads_back_however_it_is_saved(name):
    system = system_file(name)
    assert all(tier["source"] for tier in system["tiers"])
    Path("copy.json").write_text("\ufeff" + json.dumps(system, indent="\t", sort_keys=True), newline="\r\n")
    assert system_file("copy.json") == system


@pytest.mark.parametrize(
    ("tiers", "first", "rate"),
    [
        ([tier("wires", 4, "mesh", 10)], 1, 30),
        ([tier("hub", 4, "switch", 10)], 1, 10),
        ([tier("pair", 2, "mesh", 50), tier("hub", 4, "switch", 10)], 3, 10),
        ([tier("near", 2, "switch", 5), tier("far", 4, "switch", 10, via="near")], 3, 5),
    ],
)
def test_transfers_share_the_links_on_their_route(tiers, first, rate):
    assert puts(4, first, *own_system(*tiers))[1] == pytest.approx(rate, rel=0.03)


@pytest.mark.parametrize(
    ("chip", "ranks", "system", "way"),
    [
        ("910b1", 8, "910b", "HCCS"),
        ("910b3", 9, "910b", "RoCE"),
        ("910c", 2, "910c", "SIO"),
        ("910c", 16, "910c", "HCCS"),
        ("910c", 17, "910c", "super-node"),
    ],
)
def test_the_default_follows_the_chip_and_the_ranks(chip, ranks, system, way):
    report, _ = puts(ranks, ranks - 1, "--chip", chip)
    assert report["system"] == system
    assert [(one["from"], one["to"], one["tier"], one["bytes"]) for one in report["traffic"]] == [
        (ranks - 1, 0, way, PUT_BYTES)
    ]
    assert [one["message"].split(",")[0] for one in report["unreachable"]] == (
        ["TPUT goes from rank 8 to rank 0"] if way == "RoCE" else []
    )


@pytest.mark.parametrize(
    ("tiers", "message"),
    [
        ([], "tiers: it must be a list of 1 to 8 tiers"),
        ([tier("a", 4, "ring", 1)], "\"shape\" is 'ring', but must be 'switch' or 'mesh'"),
        ([tier("a", 4, "mesh", 0)], "read_bandwidth"),
        ([tier("a", 4, "mesh", 1, speed=1)], "speed"),
        ([tier("a", 4, "mesh", 1), tier("b", 6, "mesh", 1)], "6 devices, which must be a greater multiple of 4"),
        ([tier("a", 4, "mesh", 1), tier("b", 8, "switch", 1, via="c")], "'c' is no earlier tier"),
        ([tier("a", 2, "mesh", 1)], "there are 4 ranks, but the system 'own' joins only 2 devices"),
    ],
)
def test_a_bad_file_is_refused_before_the_run(tiers, message):
    result = run(TILEPOD, "profile", "-n", 4, *own_system(*tiers), "echo", "ran")
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
