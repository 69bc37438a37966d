"""The examples and the operators, as programs for deletions.py."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Subject:
    name: str
    folder: Path  # each try works in a copy of it
    files: Sequence[str]  # patterns for those in which statements are deleted
    build: str  # a shell command
    run: str  # the arguments of tilepod run
    verify: str = "true"  # a shell command, if the status does not tell a wrong result; the output is in `printed`


def examples(folder: Path) -> list[Subject]:
    shutil.copytree(ROOT / "examples", folder / "examples")
    (folder / "bench").mkdir()
    shutil.copy(ROOT / "bench/square.cpp", folder / "bench")

    def example(name: str, sources: str, arguments: str = "") -> Subject:
        build = f"cd examples && tilepod cc {sources} -o ../program"
        return Subject(
            name, folder, [f"examples/{name}.*", f"examples/{name}/*pp"], build, f"-n 2 ./program {arguments}"
        )

    by_hand = (
        "--cce-aicore-arch=dav-c220-cube -c 7_*/multiply.cpp && tilepod cc --cce-aicore-arch=dav-c220-vec -c "
        "7_*/reduce.cpp && tilepod cc multiply.o reduce.o 7_*/main.cpp"
    )
    return [
        *(example(name, f"{name}.cpp") for name in ("1_put", "2_signal", "3_epochs", "4_blocks")),
        # More blocks than cores, three panels, and a corner block that is small enough to need the cube's barrier.
        example("7_overlap_by_hand", by_hand, "1552x272x768"),
        example("9_ascend_c", "9_ascend_c.asc"),
        example("10_pytorch", "../bench/square.cpp"),
        example("11_shmem", "11_shmem.asc", "{ranks} {rank}"),
    ]


def operators(folder: Path) -> list[Subject]:
    shutil.copytree(ROOT / "tests/check/operators", folder, dirs_exist_ok=True)
    shutil.copytree(ROOT / "include/tilepod/ops", folder / "ops")
    shutil.copytree(ROOT / "include/tilepod/testing", folder / "testing")
    shutil.copy(ROOT / "include/tilepod/testing.hpp", folder)
    # tilepod's own headers come first on the include path, so the copy needs other names.
    for file in folder.rglob("*.?pp"):
        file.write_text(file.read_text().replace('"tilepod/ops/', '"ops/').replace('"tilepod/testing', '"testing'))
    files = {
        "collectives": [
            "ops/agreement.hpp",
            "ops/collectives/*",
            "ops/parts/*reducer*",
            "ops/parts/rank*",
            "ops/parts/signals.hpp",
        ],
        "gemm": ["ops/gemm/*", "ops/parts/ping_pong.hpp"],
        "fused": ["ops/fused.hpp", "ops/fused/*"],
        "moe": ["ops/moe/*"],
        "parts": ["ops/parts/counter_barrier.hpp", "ops/parts/ready_queue.hpp"],
    }
    build = "tilepod cc -xcce -O1 -I. {}.cpp -lgtest_main -lgtest -o program"
    run = "./program --gtest_filter=-*Disagreement"
    return [Subject(name, folder, patterns, build.format(name), run) for name, patterns in files.items()]


def own_subjects(scratch: Path) -> list[Subject]:
    return examples(scratch / "examples") + operators(scratch / "operators")
