"""Loads the backend into PyTorch. This file's name also marks the package as tilepod's."""

import ctypes
import sys
from importlib.machinery import PathFinder
from pathlib import Path

import torch

import tilepod_torch
from tilepod_torch import build, clocks, runtime, threads


def _refuse_to_replace() -> None:
    for folder in sys.path:
        spec = PathFinder.find_spec("torch_npu", [folder])
        if spec is not None and spec.origin is not None and not tilepod_torch.is_ours(spec.origin):
            raise ImportError(
                f"this Python has the vendor's torch_npu, at {Path(spec.origin).parent}, which tilepod will not "
                "replace; use an environment without it"
            )


def _load() -> ctypes.CDLL:
    _refuse_to_replace()
    if refusal := tilepod_torch.refusal_of(torch.__version__):
        raise ImportError(refusal)
    torch_folder = Path(torch.__file__).parent
    try:
        library = build.built_backend(torch_folder, torch.__version__, runtime.installation() / "include")
    except OSError as error:
        raise ImportError(f"cannot build tilepod's npu device: {error}") from error
    # Extensions count on the vendor's library to bring these along.
    for name in "libc10.so", "libtorch_cpu.so", "libtorch_python.so":
        ctypes.CDLL(str(torch_folder / "lib" / name), ctypes.RTLD_GLOBAL)
    for file in torch.__file__, tilepod_torch.__file__, __file__:
        runtime.library().tilepod_hide_folder(bytes(Path(file).parent))
    torch.utils.rename_privateuse1_backend("npu")
    loaded = ctypes.CDLL(str(library))
    loaded.tilepod_torch_stream_handle.restype = ctypes.c_void_p
    loaded.tilepod_torch_register()
    threads.follow_threads()
    clocks.model_clocks()
    return loaded


backend = _load()
