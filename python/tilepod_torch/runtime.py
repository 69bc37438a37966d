"""Finds tilepod, and loads its runtime into this process."""

import ctypes
import functools
import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

RESULT_TYPES = {
    "aclGetRecentErrMsg": ctypes.c_char_p,
    "aclrtGetSocName": ctypes.c_char_p,
    "tilepod_has_started": ctypes.c_bool,
    "tilepod_read_modelled_clock": ctypes.c_bool,
    "tilepod_take_fault": ctypes.c_char_p,
    "tilepod_take_findings": ctypes.c_char_p,
}


@functools.cache
def installation() -> Path:
    """The tree that this package lies in, or for a wheel that of the command."""
    around = Path(os.path.abspath(__file__)).parents[2]
    if (around / "lib/libtilepod.so").exists():
        return around
    command = shutil.which("tilepod")
    if command is None:
        raise ImportError("the package tilepod-torch needs the command `tilepod` in PATH; install tilepod too")
    found = subprocess.run([command, "--version"], capture_output=True, text=True).stdout.strip()
    if found.split()[-1:] != [version("tilepod-torch")]:
        raise ImportError(f"the package tilepod-torch is {version('tilepod-torch')}, but {command} says '{found}'")
    return Path(command).resolve().parents[1]


@functools.cache
def library() -> ctypes.CDLL:
    """From now on a kernel's fault waits to be raised. Extensions count on finding ACL without linking it."""
    # conda's packages need its own, which is newer than the one that the runtime would bring.
    if (own_cxx_library := Path(sys.base_prefix, "lib/libstdc++.so.6")).exists():
        ctypes.CDLL(str(own_cxx_library))
    runtime = ctypes.CDLL(str(installation() / "lib/libtilepod.so"), ctypes.RTLD_GLOBAL)
    for name, result_type in RESULT_TYPES.items():
        getattr(runtime, name).restype = result_type
    runtime.tilepod_raise_faults()
    return runtime


def is_loaded() -> bool:
    return library.cache_info().currsize > 0


def soc_name() -> str:
    return str(library().aclrtGetSocName().decode())


def take_fault() -> str:
    report: bytes | None = library().tilepod_take_fault()
    return "" if report is None else "tilepod: " + report.decode(errors="replace")


def check(result: int) -> None:
    """Raises for a call of ACL or HCCL that has failed."""
    if result != 0:
        cause = (library().aclGetRecentErrMsg() or b"").decode(errors="replace")
        raise RuntimeError(take_fault() or cause or f"the runtime fails with {result}")
