"""What stands behind tilepod's `torch_npu`: the runtime, the backend and the plugin for pytest."""

import importlib.util
import warnings
from pathlib import Path

TESTED_VERSIONS = ("2.10", "2.12", "2.13", "2.14")


def refusal_of(torch_version: str) -> str | None:
    if ".".join(torch_version.split(".")[:2]) in TESTED_VERSIONS:
        return None
    return f"tilepod's npu device works with PyTorch {', '.join(TESTED_VERSIONS)}, but this is {torch_version}"


def is_ours(package_file: str) -> bool:
    return Path(package_file).with_name("_tilepod.py").exists()


def autoload() -> None:
    """PyTorch calls this when it is imported. A program that never asks for the device must not fail by it."""
    import torch

    spec = importlib.util.find_spec("torch_npu")
    if spec is None or spec.origin is None or not is_ours(spec.origin):
        return
    try:
        importlib.import_module("torch_npu")
    except ImportError as error:
        warnings.warn(f"PyTorch {torch.__version__} has no npu device: {error}", stacklevel=1)
