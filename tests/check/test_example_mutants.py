"""Takes each piece of synchronisation out of the examples in turn. The checker has to notice."""

import functools

import pytest
from checking import HERE, check
from mutation import Mutated, compile_mutated

EXAMPLES = Mutated(HERE.parent.parent / "examples", "*.?pp")
# tests/torch has those of PyTorch, and the flags of a PingPong are the library's.
IN_MAIN = [
    mutant for mutant in EXAMPLES.mutants if "pytorch" not in mutant.file and "swiglu.hpp: PIPE_" not in str(mutant)
]
BY_HAND = "7_overlap_by_hand"
# More blocks than cores, three panels, and a corner block that is small enough to need the cube's barrier.
SHAPE = "1552x272x768"
REDUNDANT = {
    f"{BY_HAND}/block_gemm.hpp: PIPE_FIX, PIPE_M": "this caller drains all pipes after each block, to signal it",
    f"{BY_HAND}/reduce.cpp: wait_for(delivered, blocks);": "these hosts meet in a barrier before they read",
    f"{BY_HAND}/multiply.cpp: dsb(DSB_DDR);": "the signal stays on the chip, where draining the pipe is enough",
}


@pytest.fixture(scope="module")
def check_step(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    EXAMPLES.write(folder)

    @functools.cache
    def program(step):
        sources = [step]
        if step == BY_HAND:
            for source, kind in ("multiply", "cube"), ("reduce", "vec"):
                compile_mutated(folder, f"--cce-aicore-arch=dav-c220-{kind}", "-c", f"{step}/{source}.cpp")
            sources = ["multiply.o", "reduce.o", f"{step}/main.cpp"]
        compile_mutated(folder, *sources, "-o", f"{step}.out")
        return folder / f"{step}.out"

    def run(step, number):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("MUTANT", str(number))
            return check("-n", 2, program(step), "200x64x64" if step.startswith("13") else SHAPE)

    return run


def step_of(mutant):
    return "13_expert_parallel_moe.cpp" if mutant.file == "common/swiglu.hpp" else mutant.file.split("/")[0]


@pytest.mark.parametrize("step", sorted(set(map(step_of, IN_MAIN))))
def test_the_example_itself_is_clean(check_step, step):
    checked = check_step(step, -1)
    assert (checked.status, checked.findings) == (0, []), checked.text


@pytest.mark.parametrize("mutant", IN_MAIN, ids=str)
def test_the_mutant_is_flagged(check_step, mutant):
    checked = check_step(step_of(mutant), mutant.number)
    assert bool(checked.findings) != (str(mutant) in REDUNDANT), checked.text
