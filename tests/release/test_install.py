"""The installed tree and the Debian package, in the hands of a stranger."""

import shutil
import tempfile
from pathlib import Path

import pytest
from harness import output_of, run
from machines import BUILD, ROOT, as_stranger

PROJECT = """\
cmake_minimum_required(VERSION 3.25)
project(mine LANGUAGES CXX)
find_package(tilepod 0.1 REQUIRED)
enable_testing()

tilepod_add_executable(by_hand STRICT
  CUBE 7_overlap_by_hand/multiply.cpp VECTOR 7_overlap_by_hand/reduce.cpp HOST 7_overlap_by_hand/main.cpp)
add_test(NAME by_hand COMMAND tilepod::tilepod check -n 2 $<TARGET_FILE:by_hand> 256x256x256)

foreach(arch dav-c220 dav-c310)
  tilepod_add_executable(${arch} arch.asc ARCH ${arch})
  target_compile_definitions(${arch} PRIVATE WORD="built for")
endforeach()
"""
ARCH = """\
#include <cstdio>
__global__ __aicore__ void kernel() {}
int main() { std::printf(WORD " %d", __CCE_AICORE__); }
"""
RACE = """\
#include <hccl/hccl.h>
#include <tilepod/ops/mpi_world.hpp>
int main(int argc, char** argv) {
  return tilepod::ops::run_in_world(argc, argv, [](tilepod::ops::Team& team) {
    float* data = team.allocate<float>(64);
    tilepod::ops::clear(data, 64);
    HcclAllReduce(data, data, 64, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, team.comm(), team.stream());
    tilepod::ops::clear(data, 64);
    return 0;
  });
}
"""


@pytest.fixture(scope="module")
def home():
    """Holds the examples, and a tree that was moved after it was installed. pytest's own folders are private."""
    with tempfile.TemporaryDirectory(prefix="a user's home ", dir="/tmp") as name:
        folder = Path(name)
        output_of("cmake", "--install", BUILD, "--prefix", folder / "first")
        (folder / "first").rename(folder / "my tools")
        shutil.copytree(folder / "my tools/share/doc/tilepod/examples", folder, dirs_exist_ok=True)
        folder.chmod(0o777)
        yield folder


def in_home(home, *command):
    variables = {"HOME": home, "XDG_CACHE_HOME": "", "TMPDIR": "", "PATH": f"{home}/my tools/bin:/usr/bin:/bin"}
    return run(*as_stranger(), *command, cwd=home, **variables)


def succeeds(home, *command):
    result = in_home(home, *command)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


def test_an_example_builds_runs_and_is_checked(home):
    assert succeeds(home, "id", "-u") != "0\n"
    assert "verified: 0 wrong" in succeeds(home, "tilepod", "run", "-n", 4, "8_gemm_allreduce.cpp", "300x200x100")
    assert "0 errors, 0 warnings" in succeeds(home, "tilepod", "check", "-n", 4, "8_gemm_allreduce.cpp", "300x200x100")
    assert "predicted" in succeeds(home, "tilepod", "profile", "-n", 4, "8_gemm_allreduce.cpp", "300x200x100")
    over_tcp = ["env", "TILEPOD_TRANSPORT=tcp", "tilepod", "run", "-n", 2, "8_gemm_allreduce.cpp", "300x200x100"]
    assert "verified: 0 wrong" in succeeds(home, *over_tcp)


def test_a_report_names_the_installed_operators(home):
    (home / "race.cpp").write_text(RACE)
    result = in_home(home, "tilepod", "check", "-n", 2, "race.cpp")
    assert result.returncode == 3, result.stderr
    assert "race.cpp:8" in result.stderr
    assert "my tools/lib/tilepod/include/tilepod/ops/" in result.stderr


def test_the_toolkit_folder_moves_too(home):
    script = 'eval "$(tilepod env)" && ls -L "$ASCEND_HOME_PATH"/lib64/libascendcl.so "$ASCEND_HOME_PATH"/include/acl'
    assert "acl.h" in succeeds(home, "sh", "-c", script + " && bisheng --version && mpirun -np 1 true")


def test_find_package(home):
    (home / "CMakeLists.txt").write_text(PROJECT)
    (home / "arch.asc").write_text(ARCH)
    succeeds(home, "cmake", "-S", ".", "-B", "my build")
    succeeds(home, "cmake", "--build", "my build", "--parallel", 2)
    assert "100% tests passed" in succeeds(home, "ctest", "--test-dir", "my build", "--output-on-failure")
    assert [succeeds(home, f"my build/dav-c{arch}") for arch in (220, 310)] == ["built for 220", "built for 310"]


def test_no_binary_looks_into_the_checkout(home):
    tree = home / "my tools/lib/tilepod"
    headers = output_of("readelf", "--dynamic", tree / "bin/tilepod", *tree.glob("lib/*.so"))
    assert "$ORIGIN" in headers
    assert [folder for folder in (BUILD, ROOT) if str(folder) in headers] == []


def test_the_debian_package():
    result = run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", ".")
    assert result.returncode == 0, result.stderr
    (package,) = Path().glob("tilepod_*.deb")
    depends = {entry.split()[0] for entry in output_of("dpkg-deb", "--field", package, "Depends").split(",")}
    assert depends >= {"g++", "mpich", "libmpich-dev", "libdw1", "libucx0", "libpmix2"}
    output_of("dpkg-deb", "--extract", package, "root")
    assert "0 errors" in run("root/usr/bin/tilepod", "check", "-n", 2, ROOT / "examples/2_signal.cpp").stderr
