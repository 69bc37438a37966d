"""Runs clang-format and clang-tidy on all C++, and ruff and mypy on Python, and checks the direction of includes."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from includes import Layers

ROOT = Path(__file__).resolve().parent.parent
BACKEND = ROOT / "python/tilepod_torch/backend"
EXTENSION = ROOT / "tests/torch/extension/extension.cpp"
# Comments, strings and operator<< come first, so that a <<< in them starts no launch.
LAUNCH = re.compile(r'(//[^\n]*|"[^"\n]*"|operator<<)|<<<(?:(?!<<<)[^;])*>>>(?=\s*\()|\[aicore]')
BATCHED = re.compile(r'#include "(/.*\.cpp)"')
GCC_TUNING = re.compile(r" (--param|-mstringop-strategy|-flto)=\S+")  # which clang does not know
TIDY = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy"]
# How `tilepod cc` would compile the files that CMake does not.
PROGRAM_FLAGS = [
    "-xc++",
    "-std=c++17",
    f"-I{ROOT}/include",
    f"-isystem/usr/include/{sysconfig.get_config_var('MULTIARCH')}/mpich",
    "-DMPICH_SKIP_MPICXX",
]
DEVICE_FLAGS = ["-D__DAV_VEC__", "-include", "tilepod/prelude.hpp"]
FLAGS_910 = ["-D__CCE_AICORE__=220", "-D__NPU_ARCH__=2201", *DEVICE_FLAGS]
FLAGS_950 = ["-D__CCE_AICORE__=310", "-D__NPU_ARCH__=3510", *DEVICE_FLAGS]
NOT_FOR_910: dict[Path, list[str]] = {
    ROOT / "tests/programs/samples/project/main.cpp": [],
    ROOT / "tests/machine/a5_test.cpp": FLAGS_950,
    ROOT / "tests/pto/kernels/small_floats.cpp": FLAGS_950,
    ROOT / "tests/pto/kernels/automatic.cpp": ["-D__PTO_AUTO__", *FLAGS_910],
}


def files(*suffixes: str) -> list[Path]:
    folders = ("bench", "examples", "include", "python", "scripts", "share", "src", "tests")
    return sorted(path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in suffixes)


def passes(*command: object) -> bool:
    done = subprocess.run([str(word) for word in command], cwd=ROOT, capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stdout + done.stderr, flush=True)
    return done.returncode == 0


def hide_launches(sources: list[Path], folder: Path) -> Path:
    """clang cannot parse <<<>>>, so it is shown copies that have the same lines without them."""
    entries = []
    for number, source in enumerate(sources):
        text = source.read_text(errors="surrogateescape")
        if "<<<" in text:
            copy = folder / str(number)
            hidden = LAUNCH.sub(lambda found: found[1] or "\\\n" * found[0].count("\n"), text)
            copy.write_text(hidden, errors="surrogateescape")
            entries.append({"type": "file", "name": str(source), "external-contents": str(copy)})
    overlay = folder / "overlay.json"
    overlay.write_text(json.dumps({"version": 0, "use-external-names": False, "roots": entries}))
    return overlay


def tidy_passes(build: Path, torch_home: Path, only: list[Path]) -> bool:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # CMake compiles most files in batches, and a batch is checked as a whole.
        commands = GCC_TUNING.sub("", (build / "compile_commands.json").read_text())
        (folder / "compile_commands.json").write_text(commands)
        entries = {Path(entry["file"]) for entry in json.loads(commands)}
        batched = {Path(name) for entry in entries for name in BATCHED.findall(entry.read_text())}
        backend = folder / "backend.cpp"
        backend.write_text("".join(f'#include "{source}"\n' for source in sorted(BACKEND.glob("*.cpp"))))
        batched |= set(BACKEND.glob("*.cpp"))
        programs = [backend] + [path for path in files(".cpp", ".asc") if path not in entries | batched]
        overlay = hide_launches(programs + files(".hpp"), folder)

        def tidy(source: Path) -> bool:
            if source in entries:
                return passes(*TIDY, "-p", folder, source)
            flags = PROGRAM_FLAGS + NOT_FOR_910.get(source, FLAGS_910)
            if source.suffix == ".asc" or source.name == "scale.cpp":
                flags = [*flags, "-D__TILEPOD_ASCEND_C__"]
            if source.parent == ROOT / "tests/fuzz":
                flags = ["-std=c++20", f"-I{ROOT}/include", f"-I{ROOT}/src"]
            if source in (backend, EXTENSION):
                headers = [torch_home / "include", *torch_home.glob("include/python3*")]
                flags = ["-std=c++20", f"-I{ROOT}/include", *(f"-isystem{path}" for path in headers)]
            return passes(*TIDY, f"--vfsoverlay={overlay}", source, "--", *flags)

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            return all(list(pool.map(tidy, only or sorted(entries) + programs)))


def includes_pass() -> bool:
    complaints = list(Layers(ROOT).complaints())
    sys.stdout.writelines(f"{complaint}\n" for complaint in complaints)
    return not complaints


def ruff_in(build: Path) -> Path:
    """Debian 12 has no ruff."""
    ruff = Path(shutil.which("ruff") or build / "ruff/bin/ruff")
    if not ruff.exists():
        if not shutil.which("micromamba"):
            sys.exit("lint needs ruff in PATH, or micromamba to fetch it from conda-forge")
        subprocess.run(["micromamba", "create", "-qy", "-p", build / "ruff", "-c", "conda-forge", "ruff"], check=True)
    return ruff


def main(build: Path, torch_home: Path, only: list[Path]) -> int:
    ruff = ruff_in(build)
    typed = [path for path in files(".py") if ROOT / "tests" not in path.parents]
    results = {
        "includes": includes_pass(),
        "clang-format": passes("clang-format", "--dry-run", "--Werror", *files(".cpp", ".hpp", ".h", ".asc")),
        "ruff": passes(ruff, "check", *files(".py")) & passes(ruff, "format", "--diff", *files(".py")),
        "mypy": passes("mypy", f"--cache-dir={build}/mypy", *typed),
        "clang-tidy": tidy_passes(build, torch_home, only),
    }
    for tool, has_passed in results.items():
        print(f"{tool}: {'clean' if has_passed else 'FAILED'}")
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    paths = [Path(name).resolve() for name in sys.argv[1:]]
    sys.exit(main(paths[0], paths[1], paths[2:]))
