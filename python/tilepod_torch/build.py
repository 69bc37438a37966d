"""Compiles the backend for the PyTorch at hand, since each release has a binary interface of its own, and the operators
for each type as they are used."""

import fcntl
import hashlib
import os
import subprocess
import sys
from pathlib import Path

SOURCES = Path(__file__).with_name("backend")
OPERATORS = Path(__file__).with_name("operators")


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


def built_once(library: Path, what: str, command: list[str], source: str | None = None) -> Path:
    if library.exists():
        return library
    folder = library.parent
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # ranks start together
        if library.exists():
            return library
        print(f"tilepod: building {what}, once", file=sys.stderr, flush=True)
        output = ["-shared", "-fPIC", "-o", str(folder / "draft")]
        done = subprocess.run(command + output, input=source, capture_output=True, text=True, errors="replace")
        if done.returncode != 0:
            raise ImportError(f"tilepod cannot build {what}:\n{done.stderr}")
        (folder / "draft").rename(library)
    return library


def built_operators(installation: Path, source: str, flags: list[str]) -> Path:
    inputs = [*OPERATORS.glob("*.?pp"), *(installation / "include").rglob("*.h*")]
    digest = hashlib.sha256(b"".join(sorted(path.read_bytes() for path in inputs)))
    compiler = installation / "bin/tilepod"
    digest.update(f"{source} {flags} {compiler.resolve()} {compiler.stat().st_mtime_ns}".encode())
    library = cache_folder() / f"operators-{digest.hexdigest()[:16]}" / f"libtilepod_{source}.so"
    command = [str(compiler), "cc", "-xcce", "-O2", *flags, str(OPERATORS / f"{source}.cpp")]
    return built_once(library, " ".join(["the operators'", source, *flags]), command)


def built_backend(torch_folder: Path, torch_version: str, tilepod_headers: Path) -> Path:
    inputs = [*SOURCES.glob("*.?pp"), tilepod_headers / "tilepod/entry/python.hpp"]
    inputs += [*tilepod_headers.glob("acl/*.h"), *tilepod_headers.glob("torch_npu/**/NPUFunctions.h")]
    digest = hashlib.sha256(b"".join(sorted(path.read_bytes() for path in inputs)))
    digest.update(f"{torch_version} {(torch_folder / 'lib/libtorch_cpu.so').stat().st_size}".encode())
    backend = cache_folder() / f"torch-{digest.hexdigest()[:16]}" / "libtilepod_torch.so"
    command = [os.environ.get("TILEPOD_CXX") or "g++", "-std=c++20", "-O1", f"-I{SOURCES}"]
    command += [*include_flags(torch_folder, tilepod_headers), "-xc++", "-"]
    return built_once(backend, f"the npu device for PyTorch {torch_version}", command, one_unit())
