"""profile lists the barriers and flags that can go or be narrower, and check agrees."""

import json
import subprocess

import pytest
from checking import TILEPOD, check
from test_fix import source

LOADED = "  set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0), wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);"
LINES = [
    "  TLOAD(tile, row);",
    "  pipe_barrier(PIPE_ALL);",
    "  TADDS(tile, tile, 1.0F);",
    "  pipe_barrier(PIPE_V);",
    "  set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0);",
    "  wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0);",
    "  set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);",
    "  wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);",
    "  TSTORE(row, tile);",
    "  pipe_barrier(PIPE_ALL);",
]
FIRST_LINE = 10


@pytest.fixture
def surplus_of(tmp_path):
    def run(lines, blocks=1):
        (tmp_path / "kernel.cpp").write_text(source("\n".join(lines), blocks))
        assert check(tmp_path / "kernel.cpp").findings == []
        done = subprocess.run([TILEPOD, "profile", "--json", "-", tmp_path / "kernel.cpp"], capture_output=True)
        return {one["lines"][0]["line"] - FIRST_LINE: one for one in json.loads(done.stdout)["surplus"]}

    return run


def test_it_finds_what_is_needless_and_what_is_too_wide(surplus_of):
    found = surplus_of(LINES)
    assert set(found) == {1, 3, 4}
    assert "can be the flag (PIPE_MTE2, PIPE_V" in found[1]["message"]
    assert "can go" in found[3]["message"] and "at line 15, can go" in found[4]["message"]


def test_the_kernel_that_follows_the_list_is_clean_and_has_no_more(surplus_of):
    assert surplus_of([LINES[0], LOADED, LINES[2], *LINES[6:]]) == {}


def test_what_another_block_counts_on_stays(surplus_of):
    lines = [
        "  if (get_block_idx() == 1) return comm::TWAIT(ready, 1, comm::WaitCmp::EQ), void(TSTORE(row, tile));",
        "  TLOAD(tile, row);",
        "  set_flag(PIPE_MTE2, PIPE_S, EVENT_ID0), wait_flag(PIPE_MTE2, PIPE_S, EVENT_ID0);",
        "  comm::TNOTIFY(ready, 1, comm::NotifyOp::Set);",
    ]
    filled = ["  TEXPANDS(tile, 1.0F);", "  set_flag(PIPE_V, PIPE_S, EVENT_ID0), wait_flag(PIPE_V, PIPE_S, EVENT_ID0);"]
    assert surplus_of([*filled, *lines], 2) == {}
