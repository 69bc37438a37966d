"""The command around the checker: hosts in MPI, reports, seeds and suppressions."""

import re
import subprocess

import pytest
from checking import HERE, PATTERNS, TILEPOD, check, lines_of, marked_lines

RACE = (PATTERNS, "notify_overtakes_store", "bug")
RACE_LINE = min(line for _, line in marked_lines("notify_overtakes_store", [HERE / "patterns/signals.cpp"]))


@pytest.fixture(scope="module", params=["mpich", "openmpi"])
def hosts(request, tmp_path_factory):
    program = tmp_path_factory.mktemp("hosts") / "hosts"
    subprocess.run([TILEPOD, "cc", f"--mpi={request.param}", "-s", HERE / "hosts.cpp", "-o", program], check=True)
    return program


@pytest.mark.parametrize("way", ["barrier", "allreduce", "broadcast", "message", "hccl"])
def test_hosts_are_ordered_by_their_calls(hosts, way):
    checked = check("-n", 2, hosts, way)
    assert (checked.status, checked.findings) == (0, []), checked.text


@pytest.mark.parametrize("way", ["nothing", "broadcast-from-the-reader", "fail"])
def test_hosts_are_not_ordered_by_the_clock(hosts, way):
    checked = check("-n", 2, hosts, way)
    assert checked.status == 3
    assert [lines_of(finding) for finding in checked.findings] == [marked_lines("hosts", [HERE / "hosts.cpp"])]
    assert re.search(r"byte 0 of the 4-byte buffer made at \S*hosts.cpp:35", checked.text)


def test_a_deadlock_names_the_host_in_mpi(hosts):
    checked = check("-n", 2, hosts, "only-one-in-the-barrier")
    assert ("deadlock", "error") in checked.verdicts
    assert "waits in MPI_Barrier" in checked.text
    assert "waits in HcclBarrier for rank 0 of 2" in checked.text


def test_a_deadlock_says_where_the_signals_went():
    text = check(PATTERNS, "nobody_signals", "bug").text
    assert "expected >= 3, actual 0" in text
    assert "was signalled by nobody; the same byte of rank 0 was, by rank 0, block 0 of nobody_signals" in text


def test_the_report_has_both_sides_the_bytes_and_the_fix():
    checked = check(*RACE)
    (finding,) = checked.findings
    assert checked.report["schema"] == 1
    assert [(site["rank"], site["block"], site["pipe"], site["op"]) for site in finding["sites"]] == [
        (0, 0, "MTE3", "TSTORE"),
        (1, 0, "MTE2", "TLOAD"),
    ]
    assert "bytes 0 to 255 of the window of rank 1" in finding["message"]
    assert "pipe_barrier(PIPE_ALL)" in finding["hint"]
    assert "| TSTORE(Row(env.on(1)), tile);" in checked.text
    assert checked.text.endswith("tilepod check: 1 error, 0 warnings (seed 0)\n")


def test_repeats_merge():
    (finding,) = check(PATTERNS, "column_strips_overlap", "bug").findings
    assert finding["blocks"] == [0, 1, 2, 3]


def test_one_seed_gives_one_report():
    assert len({check("--seed", 5, PATTERNS, "epoch_barrier", "bug").text for _ in range(10)}) == 1


def test_a_script_may_run_several_programs():
    checked = check("sh", "-c", '"$0" no_fence bug; "$0" flag_is_left_set bug; "$0" no_fence mended', PATTERNS)
    assert checked.verdicts == {("missing-fence", "warning"), ("unbalanced-flag", "error")}


@pytest.mark.parametrize(
    "content, accepts",
    [
        ("race signals.cpp\n", True),
        (f"race patterns/signals.cpp:{RACE_LINE}", True),
        (f"\ufeff# known\r\n\r\n\trace \t sig*.cpp : {RACE_LINE}  # why\r\n", True),
        ("misuse *\r* *\r", True),
        (f"race signals.cpp:{RACE_LINE + 1}\n", False),
        ("race nals.cpp\n", False),
        ("deadlock *\n", False),
    ],
)
def test_suppressions(tmp_path, content, accepts):
    (tmp_path / "known").write_bytes(content.encode())
    checked = check("--suppress", tmp_path / "known", *RACE)
    assert (checked.status, checked.report["suppressed"]) == ((0, 1) if accepts else (3, 0))


@pytest.mark.parametrize(
    "content, message",
    [
        (b"\nrase a.cpp\n", "known:2: 'rase' is no kind of finding"),
        (b"race\n", "known:1: 'race' needs a place"),
        (b"race a.cpp:x\n", "known:1: 'x' is no line number"),
        ("race *".encode("utf-16"), "is UTF-8 text"),
    ],
)
def test_a_bad_suppression_file_is_refused(tmp_path, content, message):
    (tmp_path / "known").write_bytes(content)
    checked = check("--suppress", tmp_path / "known", *RACE)
    assert checked.status == 2
    assert message in checked.text


def test_a_report_that_cannot_be_written_is_refused_before_the_run(tmp_path):
    command = [TILEPOD, "check", "--json", tmp_path / "missing/report.json", "touch", tmp_path / "ran"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, (tmp_path / "ran").exists()) == (2, False)
    assert "missing/report.json': No such file" in done.stderr
