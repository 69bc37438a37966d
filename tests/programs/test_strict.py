"""`tilepod cc --strict` refuses what an NPU lacks. Each such source builds without the flag, and has a twin."""

import re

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
        kernel("*out = tilepod::isa::kBlockBytes;"),
        kernel('*out = get_block_idx(); if ASCEND_IS_AIV { *out += __fp16(1); PTO_ASSERT(n, "none"); }'),
        [f"source.cpp:{FIRST_LINE}: error: 'tilepod::isa'"],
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


def tile(location, element, rows, cols, layout="ND", valid=None):
    order, fractal = {"ND": ("Row", "NoneBox"), "NZ": ("Col", "RowMajor"), "ZN": ("Row", "ColMajor")}[layout]
    valid = valid or f"{rows}, {cols}"
    return f"Tile<TileType::{location}, {element}, {rows}, {cols}, BLayout::{order}Major, {valid}, SLayout::{fractal}>"


def tensor(element, shape="1, 1, 1, 16, 16"):
    return f"GlobalTensor<{element}, Shape<{shape}>, pto::Stride<256, 256, 256, 16, 1>>"


def either(right, wrong):
    return f"std::conditional_t<kWrong, {wrong}, {right}>"


FLOATS, FLOAT_TENSOR = tile("Vec", "float", 16, 16), tensor("float")
LOADED = "Event<Op::TLOAD, Op::TADD>"
# Each is right or wrong by `kWrong`, with the words of its refusal.
VENDOR_RULES = [
    (f"{FLOATS} t; {either(FLOAT_TENSOR, 'const ' + FLOAT_TENSOR)} g(nullptr); TLOAD(t, g);", "const GlobalTensor"),
    (f"{FLOATS} t; {FLOAT_TENSOR} g(nullptr); EITHER(TSTORE(g, t), TSTORE(decltype(g)(nullptr), t));", "TSTORE|bind"),
    (f"{either('comm::Signal', 'const comm::Signal')} s(nullptr); TWAIT(s, 1, comm::WaitCmp::EQ);", "or signal"),
    (f"{FLOATS} t; {either(LOADED, 'const ' + LOADED)} e{{}}; TADD(t, t, t, e);", "const Event"),
    (f"{FLOATS} t; {either(LOADED, 'RecordEvent')} e; TADD(t, t, t, e);", "is no event"),
    (f"{FLOATS} t; EITHER(TADD(t, t, t), TADDC(t, t, t, t));", "only in the vendor's CPU simulator"),
    (f"{FLOATS} t; {tile('Vec', 'float', 16, 'kWrong ? 32 : 16')} u; TMOV(t, u);", "same rows and columns"),
    (f"TileAcc<float, 16, 16> c; {tile('Mat', either('half', 'float'), 16, 16, 'NZ')} m; TMOV(m, c);", "to half or"),
    (
        f"{tile('Mat', 'float', 1, 'kWrong ? 8 : 16')} m; {tile('Bias', 'float', 1, 'kWrong ? 8 : 16')} b; TMOV(b, m);",
        "multiple of 64 bytes",
    ),
    (
        f"using T = {either('uint64_t', 'float')}; {tile('Mat', 'T', 1, 32)} m; {tile('Scaling', 'T', 1, 32)} s;"
        "TMOV(s, m);",
        "integers of 64 bits",
    ),
    (
        f"{tile('Mat', 'half', 32, 16, 'NZ')} m; {tensor('half', '1, 1, kWrong ? 2 : 1, 16, 16')} g(nullptr);"
        "TLOAD(m, g);",
        "first three extents",
    ),
    (f"{tile('Vec', 'half', 'kWrong ? 4096 : 16', 16)} t; {tensor('half')} g(nullptr); TLOAD(t, g);", "4096 rows"),
    (
        f"using T = {either('float', 'int32_t')}; {tile('Mat', 'T', 16, 16, 'NZ')} m; TileLeft<T, 16, 16> a;"
        "TEXTRACT(a, m, 0, 0);",
        "is filled from int8_t",
    ),
    (
        f"{either(tile('Mat', 'half', 16, 16, 'ZN'), tile('Mat', 'half', 16, 16))} m; TileRight<half, 16, 16> b;"
        "TEXTRACT(b, m, 0, 0);",
        "from an NZ or ZN tile",
    ),
    (
        f"{tile('Mat', 'int8_t', 'kWrong ? 48 : 64', 32, 'NZ')} m; TileRight<int8_t, 32, 32> b; TEXTRACT(b, m, 0, 0);",
        "multiples of 32",
    ),
    (f"{tile('Vec', either('float', 'half'), 16, 16)} t, u; TFMODS(t, u, 2);", "only float"),
    (f"{FLOATS} t; {tile('Vec', either('uint8_t', 'float'), 17, 32)} u; TPRELU(t, t, t, u);", "holds uint8_t"),
    (f"{tile('Vec', 'float', 16, 16, valid='-1, kWrong ? 16 : -1')} t(16, 16);", "one constructor argument"),
    (
        f"using T = {either('int32_t', 'uint32_t')}; {tile('Vec', 'T', 16, 16)} t; {tensor('T')} g(nullptr);"
        "comm::TPUT(g, g, t, AtomicType::AtomicNone);",
        "at run time",
    ),
    (f"{tile('Vec', either('int32_t', 'float'), 16, 16)} t; TOR(t, t, t);", "only integers"),
    (f"{tile('Vec', 'uint8_t', 16, 32)} m; {tile('Vec', either('half', 'int16_t'), 16, 16)} t;"
     "TCMPS(m, t, 1, CmpMode::EQ);", "integers of 16 bits"),
    (f"{FLOATS} t; {tile('Vec', 'float', 16, 'kWrong ? 32 : 16')} u; {tile('Vec', 'uint8_t', 16, 32)} m;"
     "TSEL(t, m, t, u, m);", "one tile type"),
]  # fmt: skip


def vendor_rules_source(is_wrong):
    head = f"using namespace pto; constexpr bool kWrong = {int(is_wrong)};\n"
    head += f"#define EITHER(right, wrong) {'wrong' if is_wrong else 'right'}\n"
    head += f"struct Extents {{ int rows {'= 1' if is_wrong else ''}; }}; __global__ AICORE void take(Extents e) {{}}\n"
    kernels = (f"__global__ AICORE void k{at}() {{ {body} }}\n" for at, (body, _) in enumerate(VENDOR_RULES))
    return HEAD + head + "".join(kernels)


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_what_the_vendors_headers_refuse(tmp_path, compiler):
    def errors(is_wrong, *flags):
        result = compiled(tmp_path, vendor_rules_source(is_wrong), "-ferror-limit=0", *flags, TILEPOD_CXX=compiler)
        return "\n".join(line for line in result.stderr.splitlines() if "error" in line)

    assert errors(False, "--strict") == errors(True) == ""
    refusals = errors(True, "--strict")
    missing = [words for _, words in [*VENDOR_RULES, ("", "plain old data")] if not re.search(words, refusals)]
    assert not missing, refusals


def test_what_the_vendors_headers_have_besides(tmp_path):
    body = f"""using namespace pto;
        {tensor("float", "1, 1, 1, -1, -1")} g(out, {{1, 1}});
        g.SetShape<GlobalTensorDim::DIM_3, GlobalTensorDim::DIM_4>(n, n);
        static_assert({FLOATS}::GetValidRow() == 16 && TileLeft<half, 32, 32>::InnerNumel == 256);
        Event<Op::TFILLPAD_VEC, Op::TSTORE_VEC> padded;"""
    result = compiled(tmp_path, HEAD + kernel(body), "--strict")
    assert (result.returncode, result.stderr) == (0, "")
