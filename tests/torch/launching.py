"""Launches the kernels of kernels.cpp through ctypes."""

import ctypes
import functools
import os

import torch


@functools.cache
def library():
    return ctypes.CDLL(os.environ["KERNELS"])


def launch(name, blocks, *arguments):
    plain = [ctypes.c_void_p(one.data_ptr()) if isinstance(one, torch.Tensor) else one for one in arguments]
    getattr(library(), f"launch_{name}")(blocks, torch.npu.current_stream(), *plain)  # @launch


def copy_rows(out, source, waits=True):
    """Of 64 floats each."""
    launch("copy_rows", len(out), out, source, out.stride(0), waits)


def flag():
    return torch.zeros(16, dtype=torch.int32, device="npu")
