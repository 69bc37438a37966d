"""Extensions for setuptools."""

from pathlib import Path
from typing import Any

from torch.utils.cpp_extension import CppExtension

from tilepod_torch import runtime

PYTORCH_NPU_INSTALL_PATH = str(Path(__file__).parents[1])


def NpuExtension(name: str, sources: list[str], *arguments: Any, **options: Any) -> Any:
    toolkit = runtime.installation() / "lib/tilepod/toolkit"
    options["include_dirs"] = [*options.get("include_dirs", []), str(toolkit / "include")]
    options["library_dirs"] = [*options.get("library_dirs", []), str(toolkit / "lib64")]
    return CppExtension(name, sources, *arguments, **options)
