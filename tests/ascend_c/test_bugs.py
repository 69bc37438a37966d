"""Each bug is found at its lines, with a cure in Ascend C, and its mended twin is clean."""

import os
import re
from pathlib import Path

import pytest
from harness import TILEPOD, findings_of, lines_marked, run

SOURCE = Path(__file__).parent / "bugs.asc"
BUGS = {
    "used_after_free": ("use-after-free", "error", "call FreeTensor after the tensor's last use"),
    "element_after_free": ("use-after-free", "error", "FreeTensor"),
    "freed_twice": ("use-after-free", "error", "free a tensor once"),
    "nothing_is_queued": ("misuse", "error", "call EnQue"),
    "never_dequeued": ("unbalanced-flag", "error", "call DeQue"),
    "never_freed": ("misuse", "error", "call FreeTensor"),
    "queue_is_too_shallow": ("misuse", "error", "raise the depth"),
    "ids_run_out": ("unbalanced-flag", "error", "FreeAllEvent"),
    "own_id_clashes_with_queue": ("unbalanced-flag", "error", "AllocEventID"),
    "copy_overruns_buffer": ("out-of-bounds", "error", "give InitBuffer more bytes"),
    "offset_is_in_bytes": ("out-of-bounds", "error", "the offset"),
    "reads_past_buffer": ("out-of-bounds", "warning", "the count"),
    "tail_is_dropped": ("misaligned", "warning", "DataCopyPad"),
    "load_is_not_queued": ("pipe-hazard", "error", "SetFlag<HardEvent::MTE2_V>(id) after the DataCopy"),
    "store_is_not_queued": ("pipe-hazard", "error", "EnQue and DeQue of a queue at VECOUT"),
    "copy_through_vecin": ("pipe-hazard", "error", "WaitFlag<HardEvent::MTE2_MTE3>(id)"),
    "pointer_gets_no_flag": ("pipe-hazard", "error", "HardEvent::V_S"),
    "intrinsic_gets_no_barrier": ("pipe-hazard", "error", "PipeBarrier<PIPE_V>()"),
    "flag_is_only_for_what_is_touched": ("pipe-hazard", "error", "HardEvent::V_MTE3"),
    "blocks_share_their_output": ("race", "error", "GetBlockIdx"),
    "value_stays_in_cache": ("unflushed-write", "error", "DataCacheCleanAndInvalid"),
    "flag_is_never_set": ("deadlock", "error", "give each wait one set"),
    "repeats_wrap": ("misuse", "error", "split the work"),
    "cast_has_no_such_mode": ("misuse", "error", "manual of Ascend C"),
    "type_is_not_on_the_chip": ("misuse", "error", "manual of Ascend C"),
}


def test_every_bug_is_listed():
    assert set(re.findall(r"^BUG\((\w+)", SOURCE.read_text(), re.M)) == set(BUGS)


@pytest.mark.parametrize("name", BUGS)
def test_the_bug_is_found(name):
    kind, severity, cure = BUGS[name]
    findings, result = findings_of(os.environ["PATTERNS"], name, "bug")
    assert any(
        (finding["kind"], finding["severity"]) == (kind, severity)
        and cure in finding["hint"]
        and set() < lines_marked(SOURCE, name) <= {site["line"] for site in finding["sites"]}
        for finding in findings
    ), result.stderr
    assert result.returncode == (3 if severity == "error" else 0)


@pytest.mark.parametrize("name", BUGS)
def test_the_twin_is_clean(name):
    findings, result = findings_of(os.environ["PATTERNS"], name, "mended")
    assert (result.returncode, findings) == (0, []), result.stderr


@pytest.mark.parametrize("name", ["freed_twice", "nothing_is_queued", "never_freed", "ids_run_out"])
def test_a_plain_run_stops_at_the_line(name):
    result = run(TILEPOD, "run", os.environ["PATTERNS"], name, "bug")
    assert result.returncode == 3 and f"bugs.asc:{min(lines_marked(SOURCE, name))}:" in result.stderr


def test_without_auto_sync_the_compiler_inserts_nothing():
    assert run(TILEPOD, "cc", "--cce-auto-sync=off", SOURCE, "-o", "bugs").returncode == 0
    for name in "pointer_gets_no_flag", "intrinsic_gets_no_barrier":
        findings, result = findings_of("./bugs", name, "mended")
        assert [finding["kind"] for finding in findings] == ["pipe-hazard"], result.stderr
