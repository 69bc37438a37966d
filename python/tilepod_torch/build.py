"""Compiles the backend for the PyTorch at hand, since each release has a binary interface of its own."""

import fcntl
import hashlib
import os
import subprocess
import sys
from pathlib import Path

SOURCES = Path(__file__).with_name("backend")


def include_flags(torch_folder: Path, tilepod_headers: Path) -> list[str]:
    # conda keeps the libraries and headers outside the package, and links to the libraries.
    headers = (torch_folder / "lib/libc10.so").resolve().parents[1] / "include"
    return [f"-I{tilepod_headers}", *([] if headers == Path("/usr/include") else ["-isystem", str(headers)])]


def one_unit() -> str:
    """PyTorch's headers take most of the time, so they are read once."""
    return "".join(f'#include "{source.name}"\n' for source in sorted(SOURCES.glob("*.cpp")))


def cache_folder() -> Path:
    chosen = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (chosen if chosen.is_absolute() else Path.home() / ".cache") / "tilepod"


def built_backend(torch_folder: Path, torch_version: str, tilepod_headers: Path) -> Path:
    inputs = [*SOURCES.glob("*.?pp"), tilepod_headers / "tilepod/entry/python.hpp"]
    inputs += [*tilepod_headers.glob("acl/*.h"), *tilepod_headers.glob("torch_npu/**/NPUFunctions.h")]
    digest = hashlib.sha256(b"".join(sorted(path.read_bytes() for path in inputs)))
    digest.update(f"{torch_version} {(torch_folder / 'lib/libtorch_cpu.so').stat().st_size}".encode())
    folder = cache_folder() / f"torch-{digest.hexdigest()[:16]}"
    backend = folder / "libtilepod_torch.so"
    if backend.exists():
        return backend
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # ranks start together
        if backend.exists():
            return backend
        print(f"tilepod: building the npu device for PyTorch {torch_version}, once", file=sys.stderr, flush=True)
        command = [os.environ.get("TILEPOD_CXX") or "g++", "-std=c++20", "-O1", "-shared", "-fPIC", f"-I{SOURCES}"]
        command += [*include_flags(torch_folder, tilepod_headers), "-o", str(folder / "draft"), "-xc++", "-"]
        done = subprocess.run(command, input=one_unit(), capture_output=True, text=True, errors="replace")
        if done.returncode != 0:
            raise ImportError(f"tilepod's npu device does not build for PyTorch {torch_version}:\n{done.stderr}")
        (folder / "draft").rename(backend)
    return backend
