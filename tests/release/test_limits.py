"""What the manual's limits allow works, and what lies beyond them is refused by name."""

import json
import os
from pathlib import Path

import pytest
from harness import TILEPOD, output_of, run

LIMITS = os.environ["LIMITS"]
LAUNCHES = """\
#include <acl/acl.h>
__global__ __aicore__ void nothing() {}
int main() {
  aclInit(nullptr);
  aclrtSetDevice(0);
  for (int launch = 0; launch < 250001; ++launch) nothing<<<1>>>();
  return aclrtSynchronizeDevice();
}
"""


def test_64_ranks_of_48_blocks():
    assert output_of(TILEPOD, "run", "-n", 64, LIMITS, "sum") == ""


def test_untouched_windows_cost_no_memory():
    small, large = (
        max(map(int, output_of(TILEPOD, "run", "-n", 4, LIMITS, "memory", HCCL_BUFFSIZE=megabytes).split()))
        for megabytes in (16, 16384)
    )
    assert large < small + 4096


@pytest.mark.parametrize("arguments", [["recursion", 200], ["blocks", 65535]])
def test_within_a_limit(arguments):
    assert output_of(TILEPOD, "run", LIMITS, *arguments) == ""


@pytest.mark.parametrize(
    ("arguments", "variables", "status", "words"),
    [
        (["-n", 257, LIMITS, "sum"], {}, 2, "257 not in range 1 to 256"),
        (["-n", 129, LIMITS, "sum"], {}, 1, "a communicator has 1 to 128 ranks, not 129"),
        ([LIMITS, "blocks", 65536], {}, 3, "is given 65536 blocks, but a launch takes 1 to 65535"),
        (
            [LIMITS, "sum"],
            {"HCCL_BUFFSIZE": 65537},
            1,
            "HCCL_BUFFSIZE is '65537', but must be a number from 1 to 65536",
        ),
        (["-n", 4, LIMITS, "sum"], {"HCCL_BUFFSIZE": 65536}, 1, "a process can map 256 GiB of global memory in all"),
        ([LIMITS, "recursion", 300], {}, 3, "the kernel overflowed its stack of 1048576 bytes"),
        ([LIMITS, "array"], {}, 3, "the kernel overflowed its stack of 1048576 bytes"),
    ],
)
def test_beyond_a_limit(arguments, variables, status, words):
    result = run(TILEPOD, "run", *arguments, **variables)
    assert (result.returncode, words in result.stderr) == (status, True), result.stderr


@pytest.mark.parametrize(
    ("command", "limit"), [(["cc"], 64), (["run"], 64), (["tune", "--shape", "8x8x8", "--file"], 1)]
)
def test_a_source_that_is_too_large(command, limit):
    with Path("huge.asc").open("w") as source:
        source.truncate(1 << 36)
    result = run(TILEPOD, *command, "huge.asc")
    assert (result.returncode, f"has {1 << 36} bytes, but the limit is {limit} MiB" in result.stderr) == (2, True)


def test_a_piped_source_that_is_too_large_to_tune():
    result = run("sh", "-c", 'head -c 1048577 /dev/zero | "$0" tune --shape 8x8x8 --file /dev/stdin', TILEPOD)
    assert (result.returncode, "has 1048577 bytes, but at most 1048576 are read" in result.stderr) == (2, True)


def test_a_source_that_its_headers_make_too_large():
    Path("table.hpp").write_text(f'"{"x" * (1 << 20)}"\n')
    Path("kernel.asc").write_text('#include "table.hpp"\n' * 129)
    result = run(TILEPOD, "cc", "kernel.asc")
    assert (result.returncode, "with its headers, but the limit is 128 MiB" in result.stderr) == (2, True)


def test_a_terminal_gets_100_findings_and_json_all():
    stores = "".join(f"data[{16 * line}] = get_block_idx();\n" for line in range(120))
    Path("races.cpp").write_text(
        f"#include <acl/acl.h>\n__global__ __aicore__ void store(__gm__ int* data) {{\n{stores}}}\n"
        "int main() { void* data; aclInit(nullptr); aclrtSetDevice(0); aclrtMalloc(&data, 8192, {});\n"
        "store<<<2>>>(static_cast<int*>(data)); aclrtSynchronizeDevice(); }\n"
    )
    result = run(TILEPOD, "check", "--json", "all.json", "races.cpp")
    found = len(json.loads(Path("all.json").read_text())["findings"])
    assert (result.returncode, result.stderr.count("  fix: "), found >= 120) == (3, 100, True)
    assert f"100 of {found} findings are shown" in result.stderr


def test_a_profile_keeps_the_last_launches():
    Path("launches.cpp").write_text(LAUNCHES)
    result = run(TILEPOD, "profile", "launches.cpp")
    assert result.returncode == 0
    assert "125001 launches" in result.stderr
    assert "the first 125000 launches are left out" in result.stderr


def test_freed_memory_and_ended_threads_leave_nothing():
    few, many = (int(output_of(TILEPOD, "run", LIMITS, "threads", count)) for count in (500, 5000))
    assert many < few + 4096


def test_the_checker_forgets_streams_that_are_gone():
    def peak_kilobytes(streams):
        script = '"$0" streams "$1" && grep VmHWM /proc/$PPID/status'
        return int(run(TILEPOD, "check", "sh", "-c", script, LIMITS, streams).stdout.split()[-2])

    # With as many as these, the ring of events has been used all round.
    assert peak_kilobytes(12_000) < peak_kilobytes(6_000) + 1024
