"""Nothing here names tilepod: on an NPU it is the same file."""

import ctypes
import subprocess
from pathlib import Path

import pytest
import torch


@pytest.fixture(scope="session")
def library(tmp_path_factory: pytest.TempPathFactory) -> ctypes.CDLL:
    built = tmp_path_factory.mktemp("kernels") / "square.so"
    source = Path(__file__).with_name("square.cpp")
    subprocess.run(["bisheng", "-xcce", "--npu-arch=dav-2201", "-fPIC", "-shared", source, "-o", built], check=True)
    return ctypes.CDLL(str(built))


def test_square(library: ctypes.CDLL) -> None:
    x = torch.randn(40, 256, device="npu")
    y = torch.empty_like(x)
    pointers = [ctypes.c_void_p(tensor.data_ptr()) for tensor in (y, x)]
    library.launch_square(len(x), torch.npu.current_stream(), *pointers)
    torch.testing.assert_close(y, x * x)
