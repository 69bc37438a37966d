"""A source that is edited is built on precompiled headers, with the same results and messages."""

import os
from pathlib import Path

import pytest
from harness import TILEPOD, run

HOST = """\
int main() {
  float values[64];
  for (float& value : values) value = 1;
  void* data = nullptr;
  aclrtSetDevice(0);
  aclrtMalloc(&data, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(data, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
  scale<<<1, nullptr, nullptr>>>(static_cast<float*>(data));
  aclrtSynchronizeDevice();
  aclrtMemcpy(values, sizeof values, data, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
  aclrtFree(data);
  std::printf("%g", values[63]);
}
"""
KERNELS = {
    "scale.cpp": """\
#include <acl/acl.h>
#include <cstdio>
#include <pto/pto-inst.hpp>
#include <factor.h>
using namespace pto;
__global__ AICORE void scale(__gm__ float* data) {
  GlobalTensor<float, Shape<1, 1, 1, 1, 64>, Stride<1, 1, 1, 64, 1>> all(data);
  Tile<TileType::Vec, float, 1, 64> tile;
  TASSIGN(tile, 0);
  TLOAD(tile, all);
  pipe_barrier(PIPE_ALL);
  TMULS(tile, tile, kFactor * 2);
  pipe_barrier(PIPE_ALL);  // before the store
  TSTORE(all, tile);
}
""",
    "scale.asc": """\
#include <acl/acl.h>
#include <cstdio>
#include <kernel_operator.h>
#include <factor.h>
using namespace AscendC;
__global__ __vector__ void scale(__gm__ float* data) {
  GlobalTensor<float> all;
  all.SetGlobalBuffer(data, 64);
  LocalTensor<float> tile(TPosition::VECCALC, 0, 64);
  DataCopy(tile, all, 64);
  PipeBarrier<PIPE_ALL>();
  Muls(tile, tile, kFactor * 2, 64);
  PipeBarrier<PIPE_ALL>();  // before the store
  DataCopy(all, tile, 64);
}
""",
}


class Source:
    def __init__(self, name):
        self.path = Path(name)
        self.path.write_text(KERNELS[name] + HOST)
        self.define_factor(1)
        # A system header is precompiled with tilepod's own.
        self.variables = {"XDG_CACHE_HOME": Path.cwd() / "cache", "CPLUS_INCLUDE_PATH": Path.cwd() / "library"}

    def define_factor(self, factor):
        Path("library").mkdir(exist_ok=True)
        Path("library/factor.h").write_text(f"constexpr float kFactor = {factor};\n")

    def replace(self, old, new):
        self.path.write_text(self.path.read_text().replace(old, new, 1))

    def line_of(self, marker):
        return next(number for number, line in enumerate(self.path.read_text().splitlines(), 1) if marker in line)

    def check(self):
        return run(TILEPOD, "check", self.path, **self.variables)


def precompiled_files():
    return sorted(Path("cache").rglob("*.pch"))


@pytest.fixture(params=KERNELS)
def edited(request):
    source = Source(request.param)
    assert (source.check().stdout, precompiled_files()) == ("2", [])
    source.replace("* 2", "* 3")
    assert source.check().stdout == "3"
    assert precompiled_files()
    return source


def test_edits_of_the_source_and_of_its_headers_take_effect(edited):
    before = precompiled_files()
    edited.replace("* 3", "* 4")
    assert (edited.check().stdout, precompiled_files()) == ("4", before)
    edited.define_factor(10)
    assert edited.check().stdout == "40"
    edited.replace("#include <factor.h>", "#define kFactor kUnused\n#include <factor.h>\n#undef kFactor")
    edited.replace("using namespace", "constexpr float kFactor = kUnused / 2;\nusing namespace")
    assert edited.check().stdout == "20"


def test_findings_and_compile_errors_name_their_lines(edited):
    edited.replace("#include <cstdio>", "\n\n#include <cstdio>\n")
    barrier = edited.line_of("// before the store")
    edited.replace(edited.path.read_text().splitlines()[barrier - 1], "")
    result = edited.check()
    assert (result.returncode, f"{edited.path}:{barrier + 1}: error" in result.stderr) == (3, True), result.stderr
    edited.replace("kFactor *", "kMisspelt *")
    result = edited.check()
    assert (result.returncode, f"{edited.path}:{barrier - 1}:" in result.stderr) == (2, True), result.stderr
    assert "kMisspelt" in result.stderr


def test_an_error_in_a_header_is_shown(edited):
    edited.define_factor("kMisspelt")
    result = edited.check()
    assert (result.returncode, "factor.h:1:" in result.stderr) == (2, True), result.stderr


def test_only_the_least_recent_headers_are_forgotten():
    folder = Path("cache/tilepod/headers")
    (folder / "draft/part").mkdir(parents=True)
    old = [folder / "draft", *(folder / f"{number}.pch" for number in range(12))]
    for age, entry in enumerate(old):
        entry.touch()
        os.utime(entry, (age, age))
    source = Source("scale.cpp")
    source.check()
    source.replace("* 2", "* 3")
    assert source.check().stdout == "3"
    kept = [entry for entry in old if entry.exists()]
    assert 8 <= len(kept) < 12 and kept == old[-len(kept) :]
