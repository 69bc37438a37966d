"""These tests run in an environment with PyTorch, after `tilepod env`."""

import os

import pytest
import torch
from harness import TILEPOD, output_of
from scripting import HERE


@pytest.fixture(scope="session", autouse=True)
def kernel_library(tmp_path_factory):
    built = tmp_path_factory.mktemp("kernels") / "kernels.so"
    output_of(TILEPOD, "cc", "-Wall", "-Wextra", "-Werror", "-fPIC", "-shared", HERE / "kernels.cpp", "-o", built)
    os.environ["KERNELS"] = str(built)


@pytest.fixture(autouse=True)
def fresh_start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.npu.set_device(0)
    torch.manual_seed(0)
