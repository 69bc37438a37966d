"""What runs, or passes a check of its syntax, is what the source says now."""

import os
from pathlib import Path

import pytest
from harness import TILEPOD, output_of, run

PRINTS_VALUE = """\
#include <cstdio>
#include "deep/value.h"
#if __has_include("local.h")
#include "local.h"
#endif
int main() { std::printf("%d", VALUE); }
"""
GUARDED = """\
#include <pto/pto-inst.hpp>
__global__ AICORE void kernel(__gm__ int* word) {{
#ifndef __CCE_AICORE__
  *word = 1;
#endif
}}
int main() {{
{}
  return 1;
#endif
}}
"""


def define(path, value):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(f"#undef VALUE\n#define VALUE {value}\n")
    os.utime(path, (0, 0))


def test_the_cache_notices_every_change_and_nothing_else():
    def value():
        return int(output_of(TILEPOD, "run", "program.cpp", CPATH="first:second", XDG_CACHE_HOME=Path.cwd() / "cache"))

    def built():
        return next(Path("cache").rglob("bin/program")).stat().st_mtime_ns

    Path("program.cpp").write_text(PRINTS_VALUE)
    headers = ["second/deep/value.h", "second/deep/value.h", "first/deep/value.h", "deep/value.h", "local.h"]
    for number, header in enumerate(headers):
        define(header, number)
        assert value() == number
    Path("local.h").unlink()
    assert value() == 3
    before = built()
    Path("results.bin").touch()
    assert (value(), built()) == (3, before)


@pytest.mark.parametrize(("call", "status"), [("no_such_function()", 1), ("get_block_idx()", 0)])
def test_a_check_of_syntax_covers_cube_code(call, status):
    Path("k.asc").write_text(f"__global__ __aicore__ void k() {{\n#ifdef __DAV_CUBE__\n{call};\n#endif\n}}\n")
    assert run(TILEPOD, "cc", "--cce-aicore-arch=dav-c220", "-fsyntax-only", "k.asc").returncode == status


@pytest.mark.parametrize(
    ("guard", "line"),
    [
        ("#ifndef __CCE_AICORE__", 9),
        ("#if !defined(__NPU_ARCH__) && 1", 9),
        ("#ifdef __CCE_AICORE__\n#else", 10),
        ("#ifdef OTHER", None),
    ],
)
def test_host_code_that_a_guard_drops_is_named_in_every_run(guard, line):
    Path("guarded.cpp").write_text(GUARDED.format(guard))
    for _ in range(2):
        warnings = [text.split(", since")[0] for text in run(TILEPOD, "run", "guarded.cpp").stderr.splitlines()]
        assert warnings == ([f"guarded.cpp:{line}: warning: this host code is left out"] if line else [])


def test_a_kernel_may_have_a_chinese_name():
    source = "#include <acl/acl.h>\n__global__ __aicore__ void 搬运(int 数) { if (数) trap(); }\n"
    Path("name.cpp").write_text(source + "int main() { aclrtSetDevice(0); 搬运<<<1>>>(1); }\n", encoding="utf-8")
    result = run(TILEPOD, "run", "name.cpp")
    assert (result.returncode, "block 0 of 搬运" in result.stderr) == (3, True), result.stderr
