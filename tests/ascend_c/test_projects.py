"""Building Ascend C as its users do, and what the tools say of kernels that a library launches."""

import json
import shutil
from pathlib import Path

import pytest
from harness import TILEPOD, output_of, run

HERE = Path(__file__).parent


def in_toolkit(commands):
    return output_of("sh", "-c", f'eval "$({TILEPOD} env)" && {commands}')


def kernel_file(body, host=""):
    Path("kernel.asc").write_text(f"""\
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
__global__ __aicore__ void kernel() {{
  {body}
}}
int main() {{
  aclrtSetDevice(0);
  kernel<<<1, 0, nullptr>>>();
  {host}
  return aclrtSynchronizeDevice();
}}
""")
    return "kernel.asc"


def test_cmake_has_the_language_and_the_library_function():
    printed = in_toolkit(
        f"cmake -S {HERE}/project -B out -G Ninja >log && ninja -C out >log && out/direct && out/by_header"
    )
    assert printed.splitlines() == ["24 cube cores, 196608 bytes of UB", "[AIV Block 0/1] scaled by 3", "sum 168"]


@pytest.mark.parametrize(
    ("body", "part"),
    [
        ("LocalTensor<half> a; Matmul<int, int, int> product;", "Matmul: tilepod does not support the Matmul object"),
        ("GET_TILING_DATA(tiling, nullptr);", "GET_TILING_DATA: tilepod does not support operator projects"),
        ("LocalTensor<half> a; Reg::RegTensor<float> b;", "Reg: tilepod does not support the 950's register API"),
    ],
)
def test_what_is_refused_is_named_in_one_line(body, part):
    result = run(TILEPOD, "cc", "-c", kernel_file(body))
    (line,) = result.stderr.splitlines()
    assert result.returncode != 0 and line.startswith(f"kernel.asc:5: error: {part}")


def test_printing_takes_any_number_and_a_shape():
    body = """
      LocalTensor<half> x(TPosition::VECIN, 64, 16);
      CreateVecIndex(x, 1, 16);
      printf("%d%% %5.1f %x %s\\n", int64_t{1} << 40, x.GetValue(1), -1, "done");
      const uint32_t shape[] = {2, 2};
      DumpTensor(x, 7, 3, ShapeInfo(2, shape));"""
    assert output_of(TILEPOD, "run", kernel_file(body.replace("printf", "AscendC::printf"))).splitlines() == [
        "[AIV Block 0/1] 1099511627776%   2.0 ffffffff done",
        "[AIV Block 0/1] DumpTensor: desc=7, addr=40, data_type=float16, position=UB, dump_size=3",
        "[[1.000000, 2.000000],",
        "[3.000000, -]]",
    ]


def test_a_call_for_cores_that_the_kernel_lacks_is_named():
    body = """KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
      Duplicate(LocalTensor<half>(TPosition::VECIN, 0, 16), 1, 16);"""
    assert "Duplicate does nothing, since it is for vector cores" in run(TILEPOD, "run", kernel_file(body)).stderr


def line_in(file, text):
    return next(number for number, line in enumerate(Path(file).read_text().splitlines(), 1) if text in line)


@pytest.fixture
def library():
    shutil.copytree(HERE / "library", ".", dirs_exist_ok=True)


@pytest.mark.parametrize("flags", [[], ["-O0", "-g"]])
def test_a_finding_in_a_library_leads_to_the_users_line(library, flags):
    output_of(TILEPOD, "cc", *flags, "-DFORGETS_A_FLAG", "gemm.asc", "-o", "gemm")
    result = run(TILEPOD, "check", "--json", "report.json", "./gemm", 32, 32, 64)
    (finding,) = json.loads(Path("report.json").read_text())["findings"]
    launch = line_in("gemm.asc", "launch<MatmulKernel>")
    for site in finding["sites"]:
        assert site["file"] == "small_catlass.hpp"
        assert {"file": "small_catlass.hpp", "line": line_in("small_catlass.hpp", "<<<")} in site["callers"]
        assert site["callers"][-1] == {"file": "gemm.asc", "line": launch}
    assert f"called from gemm.asc:{launch}" in result.stderr


def test_a_profile_names_the_kernels_class_and_the_users_line(library):
    run(TILEPOD, "profile", "--json", "report.json", "gemm.asc", 256, 256, 1024)
    (kernel,) = json.loads(Path("report.json").read_text())["kernels"]
    assert kernel["name"] == "Gemm::adapter<BasicMatmul>"
    places = {(step["file"], step["line"], step["inside"]["file"]) for step in kernel["critical_path"]}
    assert places == {("gemm.asc", line_in("gemm.asc", "launch<MatmulKernel>"), "small_catlass.hpp")}


@pytest.mark.parametrize(
    ("flag", "status", "verdict"),
    [
        ("-DNOTHING", 0, "verified: the patched copy builds and runs, and check finds no error"),
        ("-DNEEDS_TALL_TILES", 3, "FAILED: the patched copy does not build"),
        ("-DSKIPS_SMALL_TILES", 3, "FAILED: the patched copy says that it has failed"),
        ("-DFORGETS_A_FLAG_IN_SMALL_TILES", 3, "FAILED: check finds errors in the patched copy"),
    ],
)
def test_the_tuner_tries_its_patch_on_a_copy(library, flag, status, verdict):
    before = Path("gemm.asc").read_text()
    commands = ["--build", f"tilepod cc {flag} {{file}} -o {{program}}", "--run", "{program} 256 256 1024"]
    result = run(
        TILEPOD, "tune", "--shape", "256x256x1024", "--policy", "pingpong", "--file", "gemm.asc", "--verify", *commands
    )
    assert (result.returncode, verdict in result.stdout) == (status, True), result.stdout + result.stderr
    assert Path("gemm.asc").read_text() == before
    if status == 0:
        words = result.stdout.splitlines()[-1].split()
        assert float(words[2]) < float(words[-3])


def test_a_pto_file_that_borrows_a_call_stays_in_pto():
    Path("borrower.cpp").write_text("""\
#include <kernel_operator.h>
#include <pto/pto-inst.hpp>
using namespace AscendC;
using namespace pto;
__global__ void kernel(int* out) { *out = ASCEND_IS_AIV ? AscendC::GetBlockIdx() : 0; }
""")
    assert "class TPipe" not in output_of(TILEPOD, "cc", "-E", "borrower.cpp")
    assert "class TPipe" in output_of(TILEPOD, "cc", "-E", kernel_file(""))
