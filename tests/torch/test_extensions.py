"""pybind11 and torch.ops, built by CMake."""

import importlib
import sys

import pytest
import torch
from harness import run
from scripting import HERE, place

from torch_npu.utils.cpp_extension import NpuExtension


@pytest.fixture(scope="module")
def extension(tmp_path_factory):
    build = tmp_path_factory.mktemp("extension")
    for arguments in ["-S", HERE / "extension", "-B", build], ["--build", build, "--parallel", 2]:
        result = run("cmake", *arguments)
        assert result.returncode == 0, result.stdout + result.stderr
    sys.path.append(str(build))
    return importlib.import_module("extension")


def test_both_ways_launch_on_the_tensors_device(extension):
    x = torch.randn(10, device="npu:3")
    torch.testing.assert_close([extension.twice(x, 10), torch.ops.npu.twice(x, 10)], [2 * x, 2 * x])
    assert torch.npu.current_device() == 0


def test_the_current_stream_is_pythons(extension):
    with torch.npu.stream(stream := torch.npu.Stream()):
        assert extension.stream() == stream.npu_stream
    assert extension.stream() == torch.npu.default_stream().npu_stream != stream.npu_stream


def test_a_kernel_works_on_fractals(extension):
    x = torch.randn(20, 40, device="npu")
    cast = extension.to_nz(x)
    assert extension.storage_sizes(cast) == [3, 2, 16, 16]
    torch.testing.assert_close(extension.twice(cast, 3 * 2 * 16 * 16), 2 * x)


def test_a_fault_names_the_kernels_line_and_pythons(extension):
    with pytest.raises(RuntimeError) as raised:
        torch.ops.npu.twice(torch.ones(10, device="npu"), 5000).cpu()  # @call
    assert place("extension/doubling.asc", "store") in str(raised.value)
    assert place("test_extensions.py", "call") in str(raised.value)


def test_setuptools_gets_the_headers():
    folders = NpuExtension("mine", []).include_dirs
    assert any((HERE / folder / "torch_npu/csrc/core/npu/NPUStream.h").exists() for folder in folders)
