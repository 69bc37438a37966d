"""check --fix writes a patch that applies, fits its file and leaves a clean program."""

import re
import shutil
import subprocess

import pytest
from checking import HERE, TILEPOD, check

EXAMPLES = HERE.parent.parent / "examples"
SOURCE = """#include <pto/pto-inst.hpp>
#include <tilepod/ops/device.hpp>
using namespace pto;
using Row = GlobalTensor<float, Shape<1, 1, 1, 1, 64>, Stride<1, 1, 1, 64, 1>>;
__global__ __vector__ AICORE void kernel(__gm__ float* data, __gm__ int32_t* word) {
  Tile<TileType::Vec, float, 1, 64> tile;
  TASSIGN(tile, 0);
  Row row(data);
  comm::Signal ready(word);
BODY
}
int main() {
  aclInit(nullptr);
  aclrtSetDevice(0);
  const tilepod::ops::DeviceArray<float> data(std::vector<float>(64));
  const tilepod::ops::DeviceArray<int32_t> word(std::vector<int32_t>(16));
  kernel<<<BLOCKS, nullptr, nullptr>>>(data.data(), word.data());
  return aclrtSynchronizeDevice();
}
"""
CHAIN = """  TLOAD(tile, row);
  TADDS(tile, tile, 1.0F);
  TMULS(tile, tile, 2.0F);
  TSTORE(row, tile);"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def source(body, blocks=1):
    return SOURCE.replace("BODY", body).replace("BLOCKS", str(blocks))


def mend(file, *arguments, build=None):
    """Returns what it has said, and the file before and after the patch."""
    before = file.read_bytes()
    checked = check("--fix", "fix.diff", *(["--build", build] if build else []), *arguments)
    assert (checked.findings != [], file.read_bytes()) == (True, before)
    assert "a copy with the patch is clean; the kernels take a predicted" in checked.text, checked.text
    subprocess.run("patch -p0 --binary < fix.diff" + (f" && {build}" if build else ""), shell=True, check=True)
    again = check(*arguments)
    assert (again.status, again.findings) == (0, []), again.text
    return file.read_bytes().decode()


def mended(folder, text, name="kernel.cpp"):
    (folder / name).write_bytes(text.encode())
    return mend(folder / name, name)


def test_it_inserts_the_weakest_statements(tmp_path):
    assert mended(tmp_path, source(CHAIN)) == source("""  TLOAD(tile, row);
  set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
  wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
  TADDS(tile, tile, 1.0F);
  pipe_barrier(PIPE_V);
  TMULS(tile, tile, 2.0F);
  set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
  wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
  TSTORE(row, tile);""")


SAVED = {
    "CRLF and a BOM": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "tabs and no last line end": lambda text: text.replace("\n  ", "\n\t").rstrip(),
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_it_keeps_the_way_that_the_file_was_saved(tmp_path, saved):
    assert mended(tmp_path, saved(source(CHAIN)), "my kernel.cpp") == saved(mended(tmp_path, source(CHAIN)))


def test_it_takes_a_free_event_id(tmp_path):
    taken = "(PIPE_MTE2, PIPE_V, EVENT_ID0);"
    text = mended(tmp_path, source(f"  set_flag{taken}\n{CHAIN}\n  wait_flag{taken}"))
    assert "wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID1);" in text


def test_a_bare_body_gets_braces(tmp_path):
    text = mended(tmp_path, source("  TEXPANDS(tile, 1.0F);\n  for (int n = 0; n < 3; ++n) TADDS(tile, tile, 1.0F);"))
    assert re.search(r"\+\+n\) \{\s+pipe_barrier\(PIPE_V\);\s+TADDS\(tile, tile, 1.0F\);\s+\}", text)


@pytest.mark.parametrize("half", ["set_flag", "wait_flag"])
def test_a_lone_flag_gets_its_other_half(tmp_path, half):
    whole = mended(tmp_path, source(CHAIN))
    assert mended(tmp_path, whole.replace(f"  {half}(PIPE_MTE2, PIPE_V, EVENT_ID0);\n", "")) == whole


def test_a_lone_wait_is_found_behind_the_waits_that_it_causes(tmp_path):
    body = """  TLOAD(tile, Row(data));
  wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0);
  ffts_cross_core_sync(PIPE_MTE3, getFFTSMsg(0, 1));
  wait_flag_dev(1);"""
    (tmp_path / "kernel.cpp").write_text(source(body, 2))
    assert "at kernel.cpp:11, which has no set_flag" in check("kernel.cpp").text
    assert "set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0);" in mended(tmp_path, source(body, 2))


def test_it_cleans_the_line_on_both_sides(tmp_path):
    body = """  if (get_block_idx() == 0) {
    data[0] = 1;
    comm::TNOTIFY(ready, 1, comm::NotifyOp::Set);
    return;
  }
  const float before = data[1];
  comm::TWAIT(ready, 1, comm::WaitCmp::EQ);
  data[32] = before + data[0];"""
    text = mended(tmp_path, source(body, 2))
    clean = r"dcci\(\(__gm__ void\*\)&data\[0\], SINGLE_CACHE_LINE\);\s+"
    assert re.search(rf"= 1;\s+{clean}comm::TNOTIFY", text) and re.search(rf"{clean}data\[32\]", text)


def example_without(folder, name, pattern):
    shutil.copytree(EXAMPLES, folder, dirs_exist_ok=True)
    (folder / name).write_text(re.sub(f".*({pattern}).*\n", "", (folder / name).read_text(), count=2))
    return folder / name


def test_it_drains_and_fences_before_a_signal(tmp_path):
    text = mend(example_without(tmp_path, "2_signal.cpp", "pipe_barrier|dsb"), "-n", 2, "2_signal.cpp")
    assert re.search(r"wait_flag\(PIPE_MTE3, PIPE_S, EVENT_ID\d\);\s+dsb\(DSB_DDR\);\s+TNOTIFY", text)


def test_it_writes_ascend_c_in_ascend_c(tmp_path):
    text = mend(example_without(tmp_path, "9_ascend_c.asc", "EnQue"), "9_ascend_c.asc")
    assert "SetFlag<HardEvent::MTE2_V>" in text and "WaitFlag<HardEvent::V_MTE3>" in text and "set_flag" not in text


def test_it_mends_a_header_of_a_program_with_its_own_build(tmp_path):
    header = example_without(tmp_path, "7_overlap_by_hand/block_gemm.hpp", r"set_flag\(PIPE_M, PIPE_FIX")
    build = (
        f"(cd 7_* && {TILEPOD} cc --cce-aicore-arch=dav-c220-cube -c multiply.cpp && "
        f"{TILEPOD} cc --cce-aicore-arch=dav-c220-vec -c reduce.cpp && {TILEPOD} cc *.o main.cpp -o ../program)"
    )
    subprocess.run(build, shell=True, check=True)
    text = mend(header, "-n", 2, "./program", "256x256x256", build=build)
    assert text == (EXAMPLES / "7_overlap_by_hand/block_gemm.hpp").read_text()


def test_it_says_what_it_cannot_mend_and_leaves_no_old_patch(tmp_path):
    mended(tmp_path, source(CHAIN))
    (tmp_path / "kernel.cpp").write_text(source("  data[0] = get_block_idx();", 2))
    checked = check("--fix", "fix.diff", "kernel.cpp")
    assert (checked.status, (tmp_path / "fix.diff").read_text()) == (3, "")
    assert re.search(r"kernel.cpp:10: not mended: \w+", checked.text), checked.text


def test_a_copy_that_does_not_build_gives_no_patch(tmp_path):
    (tmp_path / "kernel.cpp").write_text(source(CHAIN))
    subprocess.run([TILEPOD, "cc", "kernel.cpp", "-o", "program"], check=True)
    checked = check("--fix", "fix.diff", "--build", "echo error: no room; false", "./program")
    assert (checked.status, (tmp_path / "fix.diff").read_text()) == (3, "")
    assert "does not build: error: no room" in checked.text


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["kernel.cpp", "kernel.cpp"], "kernel.cpp"),
        (["other.txt", "kernel.cpp"], "other.txt"),
        (["p", "true"], "--build"),
    ],
)
def test_bad_usage_is_refused_and_nothing_is_lost(tmp_path, arguments, words):
    files = {"kernel.cpp": source(CHAIN), "other.txt": "notes"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    checked = check("--fix", *arguments)
    assert (checked.status, words in checked.text) == (2, True), checked.text
    assert {name: (tmp_path / name).read_text() for name in files} == files
