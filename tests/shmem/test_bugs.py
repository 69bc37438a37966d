"""Each bug is found at its lines, with a cure in SHMEM's words, and its mended twin is clean."""

import re
from pathlib import Path

import pytest
from harness import TILEPOD, findings_of, lines_marked, output_of, run
from programs import shell_loop, with_ranks

SOURCE = Path(__file__).parent / "bugs.asc"
BUGS = {
    "signal_has_no_quiet": ("race", "put aclshmem_quiet() between the two, or send both with aclshmem_putmem_signal"),
    "barrier_has_no_quiet": ("race", "aclshmem_quiet()"),
    "sdma_has_no_quiet": ("race", "aclshmemx_sdma_quiet"),
    "put_stages_over_a_tensor": ("misuse", "aclshmemx_set_mte_config"),
    "add_stages_over_a_tensor": ("misuse", "aclshmemx_set_mte_config"),
    "puts_share_a_staging_buffer": ("pipe-hazard", "give each its own, or put SetFlag<HardEvent::MTE3_MTE2>"),
    "put_takes_the_kernels_flag": ("unbalanced-flag", "another sync_id"),
    "signals_share_a_line": ("false-sharing", "aclshmemx_sync_bit"),
    "one_core_skips_the_barrier": ("deadlock", "every core must call a barrier"),
    "one_rank_skips_the_barrier": ("deadlock", "on every rank of its team"),
    "wait_refreshes_no_other_line": ("stale-read", "aclshmem_quiet()"),
    "next_kernel_replaces_the_value": ("deadlock", "ACLSHMEM_CMP_GE"),
    "put_runs_into_the_next_allocation": ("out-of-bounds", "give aclshmem_malloc more bytes"),
    "address_is_translated_twice": ("misuse", "not one that aclshmem_ptr has translated"),
    "pointer_is_to_no_rank": ("misuse", "aclshmem_ptr gives null"),
    "roce_is_used": ("misuse", "docs/reference/shmem.md"),
    "sizes_differ": ("misuse", "allocate the same sizes"),
    "offsets_differ": ("misuse", "allocate the same sizes"),
    "one_rank_allocates": ("deadlock", "every rank must call aclshmem_malloc"),
    "free_does_not_wait": ("use-after-free", "synchronise the streams of all ranks"),
}


def test_every_bug_is_listed():
    assert set(re.findall(r"^\w*BUG\((\w+)", SOURCE.read_text(), re.M)) == set(BUGS)


@pytest.mark.parametrize("name", BUGS)
def test_the_bug_is_found(name):
    kind, cure = BUGS[name]
    findings, result = findings_of(*with_ranks(2, "bugs", name, "bug"))
    assert any(
        (finding["kind"], finding["severity"]) == (kind, "error")
        and cure in finding["hint"]
        and set() < lines_marked(SOURCE, name) <= {site["line"] for site in finding["sites"]}
        for finding in findings
    ), result.stderr
    assert result.returncode == 3


@pytest.mark.parametrize("name", BUGS)
def test_the_twin_is_clean(name):
    findings, result = findings_of(*with_ranks(2, "bugs", name, "mended"))
    assert (result.returncode, findings) == (0, []), result.stderr


def test_a_shell_loop_is_checked_as_one_job():
    findings, _ = findings_of(*shell_loop(2, "bugs", "signal_has_no_quiet", "bug"))
    assert [(finding["kind"], finding["ranks"]) for finding in findings] == [("race", [0, 1])]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("one_core_skips_the_barrier", "of which 2 have come; block 2 has not"),
        ("put_runs_into_the_next_allocation", "from byte 992 to 1248, of the 1024-byte buffer"),
        ("roce_is_used", "tilepod has no RoCE engine"),
        ("offsets_differ", "different offsets on ranks 0 and 1"),
        ("one_rank_allocates", "waits in aclshmem_malloc for rank 1 of 2"),
    ],
)
@pytest.mark.parametrize("is_supervised", [True, False])
def test_a_plain_run_stops_at_the_line(name, words, is_supervised):
    command = [TILEPOD, "run", *with_ranks(2, "bugs", name, "bug")]
    result = run(*(command if is_supervised else shell_loop(2, "bugs", name, "bug")))
    assert result.returncode != 0 and words in result.stderr
    assert f"bugs.asc:{min(lines_marked(SOURCE, name))}:" in result.stderr


def test_a_plain_run_sees_the_value_of_the_peers_last_kernel():
    output_of(TILEPOD, "run", *with_ranks(2, "bugs", "next_kernel_replaces_the_value", "bug"))
