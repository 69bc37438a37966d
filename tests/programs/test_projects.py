"""What real projects expect of the compiler and the toolkit, and a user's own PTO headers."""

import json
import os
from pathlib import Path

import pytest
from harness import SAMPLES, TILEPOD, output_of, run

HOST = "int main() { aclrtSetDevice(0); work<<<1>>>(); return aclrtSynchronizeDevice(); }\n"


def in_environment(command, *flags):
    return run("sh", "-c", f'eval "$("$0" env "$@")" && {command}', TILEPOD, *flags)


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_kernels_of_one_name_are_told_apart(compiler):
    output_of(TILEPOD, "cc", SAMPLES / "namesakes.cpp", TILEPOD_CXX=compiler)
    assert [line.split("] ")[1] for line in output_of("./a.out").splitlines()] == [
        "first on cube",
        "second of int on vector",
        "second of float on cube",
        "one lambda on vector",
        "another lambda on vector",
        "signed on vector",
        "unsigned on vector",
    ]
    assert run(TILEPOD, "profile", "--json", "profile.json", "./a.out").returncode == 0
    assert len({kernel["name"] for kernel in json.loads(Path("profile.json").read_text())["kernels"]}) == 7


@pytest.mark.parametrize(
    ("flags", "macros"),
    [
        (["--cce-soc-version=Ascend910B4", "--cce-soc-core-type=CubeCore"], "2201 1"),
        (["--cce-soc-core-type=VecCore", "--cce-soc-version=Ascend950PR_9599"], "3510 __DAV_CUBE__"),
    ],
)
def test_a_chip_and_a_core_by_name(flags, macros):
    Path("kernel.cpp").write_text("__NPU_ARCH__ __DAV_CUBE__\n")
    assert output_of(TILEPOD, "cc", *flags, "-E", "kernel.cpp").splitlines()[-1] == macros


def test_an_unknown_chip_is_named():
    result = run(TILEPOD, "cc", "--cce-soc-version=Ascend310P1", "-c", SAMPLES / "small.cpp")
    assert (result.returncode, "'Ascend310P1'" in result.stderr) == (2, True)


def test_the_toolkit_has_the_shape_that_projects_look_for():
    home = Path(in_environment('echo "$ASCEND_HOME_PATH"').stdout.strip())
    assert (home / f"{os.uname().machine}-linux/asc/include/kernel_operator.h").exists()
    assert (home / "lib64/libregister.so").exists()
    for compiler in "bisheng", "ccec":
        output_of((home / "bin" / compiler).resolve(), "-fsyntax-only", SAMPLES / "small.cpp")


def test_names_that_kernels_borrow_or_declare_themselves():
    Path("kernel.cpp").write_text(
        """#include <pto/common/pto_tile.hpp>
        #include <acl/error_codes/rt_error_codes.h>
        #include <pto/common/memory.hpp>
        #include <pto/npu/a2a3/TLoad.hpp>
        #include <runtime/rt_ffts.h>
        using namespace pto;
        namespace detail { struct Field {}; }
        using detail::Field;
        __global__ void work(Field) { SetContinuousMask(CeilDivision(PTO_UBUF_SIZE_BYTES, 4096)); }
        """
    )
    output_of(TILEPOD, "cc", "-fsyntax-only", "kernel.cpp")


@pytest.fixture
def own_pto():
    """A stand-in for the vendor's headers: plain C++ over the intrinsics."""
    Path("own/pto/npu").mkdir(parents=True)
    Path("own/pto/npu/TExtra.hpp").write_text("")
    Path("own/pto/pto-inst.hpp").write_text(
        "template <class T> [aicore] void OWN_FILL(unsigned offset) {\n"
        "  vector_dup((__ubuf__ T*)(unsigned long)offset, 7, 1, 1, 1, 8, 8);\n"
        "}\n"
    )
    Path("kernel.cpp").write_text(
        "#include <acl/acl.h>\n#include <pto/pto-inst.hpp>\n__global__ __vector__ void work() {\n"
        'OWN_FILL<int>(OFFSET); pipe_barrier(PIPE_ALL); printf("%d\\n", *(__ubuf__ int*)64); }\n' + HOST
    )


@pytest.mark.usefixtures("own_pto")
def test_own_pto_headers_stand_in_for_tilepods():
    output_of(TILEPOD, "cc", "--pto-headers", "own", "-include", "utils/debug/asc_printf.h", "-DOFFSET=0", "kernel.cpp")
    assert output_of("./a.out").endswith("] 7\n")
    result = in_environment("bisheng -O0 -w -DOFFSET=4 kernel.cpp && ./a.out", "--pto-headers", "own")
    assert (result.returncode, "kernel.cpp:4: vector_dup: misaligned" in result.stderr) == (3, True), result.stderr


@pytest.mark.usefixtures("own_pto")
@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--pto-headers", "own/pto"], "'own/pto' has no pto/pto-inst.hpp"),
        (["--pto-headers", "own", "--npu-arch=dav-3510"], "for the 910 only"),
        (["-Iown", "-include", "pto/npu/TExtra.hpp"], "tilepod has no pto/npu/TExtra.hpp"),
    ],
)
def test_headers_that_cannot_serve_are_named(flags, words):
    result = run(TILEPOD, "cc", *flags, "-DOFFSET=0", "kernel.cpp")
    assert (result.returncode != 0, words in result.stderr) == (True, True), result.stderr


@pytest.mark.parametrize(("flushes", "status"), [("true", 0), ("false", 3)])
def test_the_flush_at_a_kernels_end_can_be_left_out(flushes, status):
    Path("kernel.cpp").write_text(
        "#include <acl/acl.h>\n__global__ void work(__gm__ int* out) { *out = 1; }\n"
        "int main() { int* out; int value; aclrtSetDevice(0); aclrtMalloc((void**)&out, 64, {}); work<<<1>>>(out);\n"
        "aclrtSynchronizeDevice(); return aclrtMemcpy(&value, 4, out, 4, ACL_MEMCPY_DEVICE_TO_HOST); }\n"
    )
    output_of(TILEPOD, "cc", "-mllvm", f"-cce-aicore-dcci-before-kernel-end={flushes}", "kernel.cpp")
    result = run(TILEPOD, "check", "./a.out")
    assert (result.returncode, "[unflushed-write]" in result.stderr) == (status, status == 3), result.stderr


@pytest.mark.parametrize(("pipe", "status"), [("MTE2", 0), ("S", 0), ("V", 3)])
def test_a_wait_holds_only_its_pipe_on_the_950(pipe, status):
    Path("kernel.cpp").write_text(
        f"""#include <acl/acl.h>
        __global__ __vector__ void work(__gm__ float* data) {{
          auto* ub = (__ubuf__ float*)0;
          if (get_block_idx() == 0) {{
            copy_gm_to_ubuf(ub, data + 8, 0, 1, 1, 0, 0), pipe_barrier(PIPE_ALL);
            copy_ubuf_to_gm(data, ub, 0, 1, 1, 0, 0);
          }}
          ffts_cross_core_sync(PIPE_MTE3, 1), wait_flag_dev(PIPE_{pipe}, 0);
          if (get_block_idx() == 1) copy_gm_to_ubuf(ub, data, 0, 1, 1, 0, 0);
        }}
        int main() {{
          float* data;
          aclrtSetDevice(0), aclrtMalloc((void**)&data, 64, {{}}), aclrtMemset(data, 64, 0, 64);
          work<<<2>>>(data);
          return aclrtSynchronizeDevice();
        }}"""
    )
    result = run(TILEPOD, "check", "--chip", "950", "kernel.cpp")
    assert (result.returncode, "[race]" in result.stderr) == (status, status == 3), result.stderr


def test_a_stream_has_an_id_and_stops_on_a_failure():
    Path("main.cpp").write_text(
        """#include <acl/acl.h>
        int main() {
          aclrtStream streams[2];
          int32_t ids[2];
          aclrtSetDevice(0);
          for (int at = 0; at < 2; ++at) aclrtCreateStream(&streams[at]), aclrtStreamGetId(streams[at], &ids[at]);
          aclrtStreamAttrValue stops{ACL_STOP_ON_FAILURE}, goes_on{ACL_CONTINUE_ON_FAILURE};
          return ids[0] == ids[1] || aclrtSetStreamAttribute(streams[0], ACL_STREAM_ATTR_FAILURE_MODE, &stops) ||
                 !aclrtSetStreamAttribute(streams[0], ACL_STREAM_ATTR_FAILURE_MODE, &goes_on);
        }"""
    )
    result = run(TILEPOD, "run", "main.cpp")
    assert (result.returncode, "they stop on a failure" in result.stderr) == (0, True), result.stderr
