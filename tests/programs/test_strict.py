"""`tilepod cc --strict` refuses what an NPU lacks. Each such source builds without the flag, and has a twin."""

import pytest
from harness import TILEPOD, run

HEAD = "#include <pto/pto-inst.hpp>\n#include <kernel_operator.h>\n#include <cmath>\n#include <vector>\n"
FIRST_LINE = HEAD.count("\n") + 1
OPAQUE = "__attribute__((noinline)) AICORE"


def kernel(body, before=""):
    return f"{before} __global__ AICORE void work(__gm__ float* out, int n) {{ {body} }}\n"


def array_of(floats, result="a[n]"):
    return f"volatile float a[{floats}]; for (int i = 0; i < n; ++i) a[i] = out[i]; *out = {result};"


def chain(floats):
    inner = f"{OPAQUE} float inner(float* out, int n) {{ {array_of(floats)} return *out; }}"
    return kernel(array_of(floats, "inner(out, n) + a[n]"), inner)


# The refused source, its twin, and the words of the refusal.
CASES = {
    "runtime": (
        kernel("*out = tilepod::entry::block_place().block;"),
        kernel('*out = get_block_idx(); if ASCEND_IS_AIV { *out += __fp16(1); PTO_ASSERT(n, "none"); }'),
        [f"source.cpp:{FIRST_LINE}: error: 'tilepod::entry'"],
    ),
    "directive": (kernel("", "using namespace ::tilepod;"), kernel("int tilepod = n; *out = tilepod;"), ["namespace"]),
    "malloc": (
        kernel("*(void**)out = malloc(n);"),
        kernel('*out = std::sqrt(*out); printf("%d", n);', "void* on_host(int n) { return malloc(n); }"),
        [f"source.cpp:{FIRST_LINE}: error: kernel work(float*, int) uses 'malloc'"],
    ),
    "vector": (
        kernel("add(*(std::vector<int>*)out, n);", f"{OPAQUE} void add(std::vector<int>& v, int n) {{ v.resize(n); }}"),
        kernel("*out = twice(n);", f"{OPAQUE} int twice(int n) {{ return 2 * n; }}"),
        [f"source.cpp:{FIRST_LINE}: error: kernel work", "libraries"],
    ),
    "array": (kernel(array_of(8300)), kernel(array_of(8000)), ["kernel work(float*, int) needs 33", "has 32768"]),
    "chain": (chain(4200), chain(4000), ["needs 33", "has 32768"]),
    "variable length": (kernel(array_of("n + 1")), kernel(array_of(100)), ["variable length"]),
}


def compiled(folder, text, *flags, **variables):
    (folder / "source.cpp").write_text(text)
    return run(TILEPOD, "cc", "-D_DEBUG", *flags, "-c", "source.cpp", cwd=folder, **variables)


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("case", CASES)
def test_the_source_is_refused_and_its_twin_builds(tmp_path, case, compiler):
    refused, twin, words = CASES[case]
    result = compiled(tmp_path, HEAD + refused, "--strict", TILEPOD_CXX=compiler)
    assert result.returncode == 1
    assert all(word in result.stderr for word in words), result.stderr
    assert not (tmp_path / "source.o").exists()
    result = compiled(tmp_path, HEAD + twin, "--strict", TILEPOD_CXX=compiler)
    assert (result.returncode, result.stderr) == (0, "")


def test_all_of_it_builds_without_the_flag(tmp_path):
    sources = (f"namespace case{number} {{ {case[0]} }}" for number, case in enumerate(CASES.values()))
    result = compiled(tmp_path, HEAD + "".join(sources))
    assert result.returncode == 0, result.stderr


def test_host_files_are_held_to_the_names_too(tmp_path):
    source = "#include <tilepod/half.hpp>\n#ifdef __TILEPOD__\n#error\n#endif\ntilepod::Half value;\n"
    result = compiled(tmp_path, source, "--strict")
    assert result.returncode == 1
    assert "source.cpp:5: error: 'tilepod::Half'" in result.stderr
