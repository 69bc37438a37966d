"""Each bug is found at its lines under every seed, and its mended twin is clean."""

import re

import pytest
from checking import HERE, PATTERNS, check, lines_of, marked_lines

SOURCES = sorted((HERE / "patterns").glob("*.cpp"))
ERRORS = {
    "deadlock": "nobody_signals endless_poll block_has_no_core wait_left_its_condition",
    "race": """notify_overtakes_store sets_race notify_overtakes_put notify_overtakes_read counts_too_few
        counter_mixes_rounds epoch_barrier clear_races_with_add test_is_ignored blocks_increment
        plain_poll_orders_data payload_is_the_flag
        column_strips_overlap sum_is_not_atomic barrier_is_missing cross_core_flag_on_wrong_pipe streams_are_unordered
        host_does_not_wait host_clears_too_early cube_hands_over async_put_is_not_awaited""",
    "pipe-hazard": """add_before_load load_overwrites_operand put_after_store fill_races_with_scalar
        scalar_write_is_not_fenced flag_on_wrong_pipe no_vector_barrier ping_overlaps_pong
        small_products_need_a_barrier""",
    "stale-read": "payload_is_stale poll_has_no_dcci volatile_is_no_dcci",
    "unflushed-write": "result_is_not_flushed load_misses_own_store flag_is_not_flushed slot_sum",
    "false-sharing": "blocks_share_a_line write_back_undoes_store",
    "signal-residue": "set_works_once counter_is_not_reset layers_share_a_window",
    "unbalanced-flag": "flag_clashes_with_put flag_is_set_twice flag_is_left_set",
    "out-of-bounds": "tile_beyond_ub index_beyond_allocation put_beyond_allocation",
    "misaligned": "signal_is_misaligned tile_is_misaligned",
    "use-after-free": "free_does_not_wait",
    "uninitialized": """tile_is_never_loaded padding_is_stored load_of_fresh_memory put_of_fresh_memory
        sum_is_not_cleared""",
    "overflow": "half_sum_overflows half_reduction_overflows",
    "misuse": """waits_on_remote barrier_on_foreign_pipe barrier_on_scalar_unit async_tensor_is_not_flat
        collective_off_its_root group_entry_is_unset group_of_one_is_not_cut""",
}
WARNINGS = {
    "missing-fence": "no_fence",
    "false-sharing": "sets_share_a_line",
    "pipe-hazard": "vector_overwrites_operand",
    "race": "blocks_store_the_same ranks_put_the_same",
}
EXPECTED = {
    name: (kind, severity)
    for severity, table in (("error", ERRORS), ("warning", WARNINGS))
    for kind, names in table.items()
    for name in names.split()
}
SEEDS = 20


def test_every_pattern_is_listed():
    defined = {name for source in SOURCES for name in re.findall(r"^\w*PATTERN\((\w+)", source.read_text(), re.M)}
    assert defined == set(EXPECTED)


@pytest.mark.parametrize("name", EXPECTED)
def test_the_bug_is_found(name):
    seeds = 1 if name == "endless_poll" else SEEDS  # it takes seconds to be sure of that one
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
