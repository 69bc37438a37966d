"""Takes each piece of synchronisation out of the examples in turn. The checker has to notice."""

import re
import shutil
import subprocess

import pytest
from checking import HERE, TILEPOD, check

EXAMPLES = HERE.parent.parent / "examples"
SOURCES = {
    "gemm_allreduce/multiply.cpp": ["-xcce", "--cce-aicore-arch=dav-c220-cube"],
    "gemm_allreduce/reduce.cpp": ["-xcce", "--cce-aicore-arch=dav-c220-vec"],
    "gemm_allreduce/main.cpp": ["-xc++"],
}
# Each file that synchronises, and the source that it is compiled in.
MUTATED = {
    "common/block_gemm.hpp": "gemm_allreduce/multiply.cpp",
    "gemm_allreduce/multiply.cpp": "gemm_allreduce/multiply.cpp",
    "gemm_allreduce/reduce.cpp": "gemm_allreduce/reduce.cpp",
}
# More blocks than cores, three panels, and a corner block that is small enough to need the cube's barrier.
SHAPE = "1552x272x768"
FLAG = re.compile(r"\b(?:set|wait)_flag\((PIPE_\w+, PIPE_\w+),.*?\);")
SINGLE = re.compile(r"(?<!void )\b(?:pipe_barrier|dsb|dcci|wait_for|TWAIT)\(.*?\);")
REDUNDANT = {
    ("common/block_gemm.hpp", "PIPE_FIX, PIPE_M"): "this caller drains all pipes after each block, to signal it",
    ("gemm_allreduce/reduce.cpp", "wait_for(delivered, blocks);"): "these hosts meet in a barrier before they read",
    ("gemm_allreduce/multiply.cpp", "dsb(DSB_DDR);"): "the signal stays on the chip, where draining the pipe is enough",
}


def mutants():
    for name in MUTATED:
        text = (EXAMPLES / name).read_text()
        for pipes in sorted(set(FLAG.findall(text))):
            yield name, pipes, FLAG.sub(lambda flag, pipes=pipes: ";" if flag[1] == pipes else flag[0], text)
        for call in SINGLE.finditer(text):
            yield name, call[0], text[: call.start()] + "{}" + text[call.end() :]


def compile_source(root, source, output):
    subprocess.run([TILEPOD, "cc", "-O1", *SOURCES[source], "-c", root / source, "-o", output], check=True)
    return output


def check_linked(objects, program):
    subprocess.run([TILEPOD, "cc", *objects.values(), "-o", program], check=True)
    return check("-n", 2, program, SHAPE)


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    folder = tmp_path_factory.mktemp("objects")
    return {source: compile_source(EXAMPLES, source, folder / f"{number}.o") for number, source in enumerate(SOURCES)}


def test_the_example_itself_is_clean(objects, tmp_path):
    checked = check_linked(objects, tmp_path / "program")
    assert (checked.status, checked.findings) == (0, []), checked.text


def test_no_file_that_synchronises_is_left_out():
    files = [
        path for path in EXAMPLES.rglob("*.?pp") if FLAG.search(path.read_text()) or SINGLE.search(path.read_text())
    ]
    assert {str(path.relative_to(EXAMPLES)) for path in files} == set(MUTATED)


@pytest.mark.parametrize(
    "name, removed, text", [pytest.param(*mutant, id=f"{mutant[0]} {mutant[1]}") for mutant in mutants()]
)
def test_the_mutant_is_flagged(objects, tmp_path, name, removed, text):
    copy = shutil.copytree(EXAMPLES, tmp_path / "examples")
    (copy / name).write_text(text)
    source = MUTATED[name]
    checked = check_linked(
        {**objects, source: compile_source(copy, source, tmp_path / "mutant.o")}, tmp_path / "program"
    )
    assert bool(checked.findings) != ((name, removed) in REDUNDANT), checked.text
