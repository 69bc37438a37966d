"""Each bug is found at its lines under every seed, and its mended twin is clean."""

import re
import subprocess

import pytest
from checking import HERE, PATTERNS, TILEPOD, check, lines_of, marked_lines

SOURCES = sorted((HERE / "patterns").glob("*.cpp"))
ERRORS = {
    "deadlock": "nobody_signals endless_poll endless_loads block_has_no_core wait_left_its_condition",
    "race": """notify_overtakes_store sets_race notify_overtakes_put notify_overtakes_read counts_too_few
        counter_mixes_rounds epoch_barrier clear_races_with_add test_is_ignored blocks_increment
        plain_poll_orders_data payload_is_the_flag loaded_flag_comes_early loaded_count_is_no_poll
        stored_flags_cross stored_flag_is_quick wrong_marker_is_set wrong_marker_is_copied
        column_strips_overlap sum_is_not_atomic barrier_is_missing cross_core_flag_on_wrong_pipe streams_are_unordered
        host_does_not_wait host_clears_too_early cube_hands_over async_put_is_not_awaited
        polled_word_vouches_for_too_much host_refills_pinned_memory""",
    "pipe-hazard": """add_before_load load_overwrites_operand put_after_store fill_races_with_scalar
        scalar_write_is_not_fenced flag_on_wrong_pipe no_vector_barrier ping_overlaps_pong
        small_products_need_a_barrier only_reductions_end_in_a_barrier only_scalar_loops_drain_the_unit""",
    "stale-read": "payload_is_stale poll_has_no_dcci volatile_is_no_dcci",
    "unflushed-write": """result_is_not_flushed load_misses_own_store flag_is_not_flushed slot_sum
        cleans_the_wrong_cache""",
    "false-sharing": "blocks_share_a_line write_back_undoes_store",
    "signal-residue": """set_works_once counter_is_not_reset layers_share_a_window marker_is_not_cleared
        stored_flag_is_not_cleared wrong_marker_is_stored""",
    "unbalanced-flag": "flag_clashes_with_put flag_is_set_twice flag_is_left_set",
    "out-of-bounds": """tile_beyond_ub index_beyond_allocation load_into_huge_page put_beyond_allocation
        copy_into_pinned_page""",
    "misaligned": "signal_is_misaligned tile_is_misaligned",
    "use-after-free": "free_does_not_wait",
    "uninitialized": """tile_is_never_loaded padding_is_stored load_of_fresh_memory put_of_fresh_memory
        sum_is_not_cleared padding_reaches_a_column_sum padding_reaches_a_row_sum padding_is_transposed
        padding_is_multiplied wait_is_on_fresh_memory download_has_a_hole""",
    "overflow": "half_sum_overflows half_reduction_overflows exponential_overflows",
    "misuse": """waits_on_remote barrier_on_foreign_pipe barrier_on_scalar_unit async_tensor_is_not_flat
        collective_off_its_root group_entry_is_unset group_of_one_is_not_cut scratch_is_too_short repeats_wrap
        inner_stride_is_ignored kernel_gets_a_host_pointer host_reads_a_device_pointer""",
}
# The chip would hang or compute garbage, so a plain run stops too.
CHIP_RULES = {
    "misuse": """reciprocal_in_place scratch_is_a_source widens_in_place result_overtakes_source
        broadcast_row_is_overwritten scratch_is_too_narrow transpose_is_empty values_lie_in_one_row
        mask_is_not_restored mask_outlives_kernel accumulator_is_not_compact adds_to_another_accumulator
        pitch_has_17_bits tensor_is_wider_than_accumulator column_is_stored_together atomics_outlive_kernel
        all_pipes_send_a_flag no_product_is_final two_products_are_final""",
    "misaligned": "window_is_off_its_fractal window_is_off_its_block plain_mat_rows_are_no_blocks",
    "unbalanced-flag": "flag_clashes_with_expand flag_counts_past_15 flag_is_the_barriers",
}
WARNINGS = {
    "missing-fence": "no_fence",
    "misuse": "xor_in_place",
    "false-sharing": "sets_share_a_line",
    "pipe-hazard": "vector_overwrites_operand",
    "race": "blocks_store_the_same ranks_put_the_same atomic_sum_has_no_order",
}
EXPECTED = {
    name: (kind, severity)
    for severity, table in (("error", ERRORS), ("error", CHIP_RULES), ("warning", WARNINGS))
    for kind, names in table.items()
    for name in names.split()
}
SEEDS = 20


def test_every_pattern_is_listed():
    defined = {name for source in SOURCES for name in re.findall(r"^\w*PATTERN\((\w+)", source.read_text(), re.M)}
    assert defined == set(EXPECTED)


@pytest.mark.parametrize("name", EXPECTED)
def test_the_bug_is_found(name):
    seeds = 1 if name.startswith("endless") else SEEDS  # it takes seconds to be sure of those
    checked = check("--schedules", seeds, PATTERNS, name, "bug")
    lines = marked_lines(name, SOURCES)
    assert lines
    found_under = {
        seed
        for finding in checked.findings
        if (finding["kind"], finding["severity"]) == EXPECTED[name] and lines <= lines_of(finding)
        for seed in finding["seeds"]
    }
    assert found_under == set(range(seeds)), checked.text
    assert checked.status == (3 if EXPECTED[name][1] == "error" else 0), checked.text


@pytest.mark.parametrize("name", EXPECTED)
def test_the_twin_is_clean(name):
    checked = check("--schedules", SEEDS, PATTERNS, name, "mended")
    assert (checked.status, checked.findings) == (0, []), checked.text


@pytest.mark.parametrize("name", " ".join(CHIP_RULES.values()).split())
def test_a_plain_run_stops_at_the_line(name):
    done = subprocess.run([TILEPOD, "run", PATTERNS, name, "bug"], capture_output=True, text=True, timeout=600)
    ((file, line),) = marked_lines(name, SOURCES)
    assert (done.returncode, f"{file}:{line}:" in done.stderr) == (3, True), done.stderr
    assert subprocess.run([TILEPOD, "run", PATTERNS, name, "mended"], timeout=600).returncode == 0


@pytest.mark.parametrize(("name", "call"), [("load_into_huge_page", "TLOAD"), ("copy_into_pinned_page", "aclrtMemcpy")])
def test_a_plain_run_warns_of_an_overrun_that_the_chip_survives(name, call):
    done = subprocess.run([TILEPOD, "run", PATTERNS, name, "bug"], capture_output=True, text=True)
    ((file, line),) = marked_lines(name, SOURCES)
    assert (done.returncode, f"{file}:{line}: {call}: out of bounds" in done.stderr) == (0, True), done.stderr


CURES = {
    "streams_are_unordered": "aclrtStreamWaitEvent",
    "host_does_not_wait": "aclrtSynchronizeStream",
    "sum_is_not_atomic": "offset by its rank",
    "column_strips_overlap": "28 bytes apart",
    "polled_word_vouches_for_too_much": "512 bytes",
}


@pytest.mark.parametrize("name", CURES)
def test_the_cure_fits_the_case(name):
    checked = check(PATTERNS, name, "bug")
    assert CURES[name] in checked.findings[0]["hint"], checked.text


def test_leaked_memory_is_a_note_with_its_line():
    checked = check(PATTERNS, "add_before_load", "mended")
    (note,) = checked.report["notes"]
    assert checked.status == 0
    assert re.search(r"never freed 32768 bytes of device memory, in 2 allocations: .* \S*main.cpp:\d+", note)


def test_a_deadlock_starts_with_its_cause_and_groups_like_waiters():
    lines = check(PATTERNS, "block_has_no_core", "bug").text.splitlines()
    assert "free core" in lines[1]
    assert len(lines) < 12 and any("more alike" in line for line in lines)
