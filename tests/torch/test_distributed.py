"""torch.distributed with the backend hccl."""

import sys
from pathlib import Path

import pytest
from harness import TILEPOD
from scripting import HERE, place, with_helpers, write

# Its store listens while the ranks meet.
TORCHRUN = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
JOIN = """
import sys, torch.distributed as dist
dist.init_process_group("hccl")
rank = dist.get_rank()
torch.npu.set_device(rank)
x = torch.ones(4, 64, device="npu")
"""


@pytest.mark.parametrize(
    ("ranks", "command"),
    [
        (3, [TILEPOD, "run", "-n", 3, sys.executable, HERE / "collectives.py", "--no-ports"]),
        (3, [TILEPOD, "check", "-n", 3, sys.executable, HERE / "collectives.py"]),
        (2, [TILEPOD, "profile", "-n", 2, sys.executable, HERE / "collectives.py"]),
        (2, [*TORCHRUN, "--nproc-per-node=2", HERE / "collectives.py"]),
        (2, [TILEPOD, "check", *TORCHRUN, "--nproc-per-node=2", HERE / "collectives.py"]),
    ],
)
def test_collectives(ranks, command):
    result = with_helpers(*command)
    assert result.returncode == 0, result.stderr
    assert sorted(result.stdout.splitlines()) == [f"rank {rank} verified" for rank in range(ranks)]


@pytest.mark.parametrize(("waits", "status"), [("work.wait()", 0), ("", 3)])
def test_a_collective_must_be_waited_for(waits, status):
    script = write(JOIN + f"work = dist.all_reduce(x, async_op=True)\n{waits}\nx.add_(1)  # @add\n")
    result = with_helpers(TILEPOD, "check", "-n", 2, sys.executable, script)
    assert (result.returncode, place(script, "add") in result.stderr) == (status, status != 0), result.stderr


def test_a_deadlock_is_raised_on_all_ranks_and_spoils_the_group():
    text = """
try:
    dist.all_reduce(x)
    dist.all_reduce(x) if rank == 0 else launch("wait_for", 1, flag())
    torch.npu.synchronize()
except RuntimeError as error:
    print(f"{'deadlock' in str(error)}\\n", end="")
group = dist.new_group()
dist.all_reduce(x.fill_(1), group=group)
assert x.mean() == 2
if rank == 0: dist.all_reduce(x)
"""
    result = with_helpers(TILEPOD, "run", "-n", 2, sys.executable, write(JOIN + text))
    assert (result.returncode, result.stdout) == (3, "True\nTrue\n"), result.stderr
    assert "make a new communicator" in result.stderr


@pytest.mark.parametrize("command", [[], [TILEPOD, "check"]])
def test_ranks_that_the_script_spawns(command):
    text = """
import torch.distributed as dist
def work(rank):
    dist.init_process_group("hccl", init_method="file://meeting", rank=rank, world_size=2)
    torch.npu.set_device(rank)
    x = torch.full((64,), rank + 1.0, device="npu")
    dist.all_reduce(x)
    print(f"{x.mean()}\\n", end="")
if __name__ == "__main__": torch.multiprocessing.spawn(work, nprocs=2)
""".replace("meeting", f"{Path.cwd()}/meeting")
    result = with_helpers(*command, sys.executable, write(text))
    assert (result.returncode, result.stdout) == (0, "3.0\n3.0\n"), result.stderr


@pytest.mark.parametrize(("ranks", "command"), [(4, "run"), (4, "check"), (2, "profile")])
def test_the_operators(ranks, command):
    result = with_helpers(TILEPOD, command, "-n", ranks, sys.executable, HERE / "operators.py")
    assert result.returncode == 0, result.stderr
    assert sorted(result.stdout.splitlines()) == [f"rank {rank} verified" for rank in range(ranks)]


def test_rows_past_the_capacity_are_raised():
    text = """
from tilepod_torch import ops
moe = ops.MoeExchange(tokens=4, hidden=64, topk=1, experts=2, capacity=5)
moe.dispatch(x.bfloat16(), torch.zeros(4, 1, dtype=torch.int32, device="npu"), x[:, :1]).counts.cpu()
"""
    result = with_helpers(TILEPOD, "run", "-n", 2, sys.executable, write(JOIN + text))
    assert result.returncode != 0
    assert "the experts of rank 0 get 8 rows, but its capacity is 5" in result.stderr.partition("RuntimeError")[2]
