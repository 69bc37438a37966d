"""Takes each piece of synchronisation out of the operators in turn. The checked run has to fail."""

import subprocess

import pytest
from checking import HERE, TILEPOD, check
from mutation import Mutated, compile_mutated

LIBRARY = Mutated(HERE.parent.parent / "include/tilepod", "*.hpp")
MUTANTS = [mutant for mutant in LIBRARY.mutants if mutant.file.startswith("ops/")]
# The tests in operators/ that a file has a part in, by the start of its name.
SUBJECTS = {
    "ops/agreement": ["Disagreement"],
    "ops/collectives/host_chain": ["HostChain"],
    "ops/collectives/uneven": ["Staged"],
    "ops/collectives": ["Collectives", "Tiers", "Staged"],
    "ops/fused": ["Fused", "FusedInFewBlocks", "FusedAndPadded"],
    "ops/gemm": ["Gemm"],
    "ops/moe": ["MoeAtOnce", "MoeStreamed"],
    "ops/parts/batch_reducer": ["Collectives", "MoeAtOnce"],
    "ops/parts/counter_barrier": ["CounterBarrier"],
    "ops/parts/mover": ["Fused"],
    "ops/parts/ready_queue": ["ReadyQueue"],
    "ops/parts/reducer": ["Collectives", "HostChain"],
    "ops/parts": ["Collectives", "Fused"],
}
UNFLAGGED = {
    "ops/agreement.hpp: finish_transfers();": "the records are read past the cache, which counts as a poll",
    "ops/fused/reduce_kernels.hpp: pipe_barrier(PIPE_ALL);": "a summer's last report drains its pipes as well",
    "ops/parts/reducer.hpp: PIPE_MTE2, PIPE_MTE3": "this double buffer sets flags in the other direction only",
}


def renamed(text):
    """tilepod's own headers come first on the include path, so the copy needs other names."""
    return text.replace('"tilepod/ops/', '"ops/').replace('"tilepod/testing', '"testing')


@pytest.fixture(scope="module")
def operators(tmp_path_factory):
    folder = tmp_path_factory.mktemp("operators")
    LIBRARY.write(folder, renamed)
    for source in (HERE / "operators").iterdir():
        (folder / source.name).write_text(renamed(source.read_text()))
    (folder / "main.cpp").write_text("".join(f'#include "{source.name}"\n' for source in folder.glob("*.cpp")))
    compile_mutated(folder, "-xcce", "main.cpp", "-lgtest_main", "-lgtest", "-o", "operators")
    return folder / "operators"


@pytest.fixture(scope="module")
def check_subject(operators):
    def run(subject, number, *flags):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("MUTANT", str(number))
            return check(*flags, operators, f"--gtest_filter=Operators.{subject}")

    return run


def is_clean(checked, subject):
    """Ranks that disagree end in a trap, and in nothing else."""
    if subject == "Disagreement":
        return {"the ranks disagree" in finding["message"] for finding in checked.findings} == {True}
    return (checked.status, checked.findings) == (0, [])


@pytest.mark.parametrize("subject", sorted({subject for subjects in SUBJECTS.values() for subject in subjects}))
def test_the_operators_themselves_are_clean(check_subject, subject):
    for seed in range(3):
        checked = check_subject(subject, -1, "--seed", seed)
        assert is_clean(checked, subject), checked.text


@pytest.mark.parametrize("seed", range(4))
def test_the_operators_are_right_in_any_order(operators, seed, monkeypatch):
    monkeypatch.setenv("MUTANT", "-1")
    command = [TILEPOD, "run", "--reorder", "--seed", str(seed), operators, "--gtest_filter=-*Disagreement"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("mutant", MUTANTS, ids=str)
def test_the_mutant_is_flagged(check_subject, mutant):
    subjects = next(subjects for start, subjects in SUBJECTS.items() if mutant.file.startswith(start))
    survives = all(is_clean(check_subject(subject, mutant.number), subject) for subject in subjects)
    assert survives == (str(mutant) in UNFLAGGED)
