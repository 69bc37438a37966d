"""One rank of a program that verifies each collective."""

import os
import sys
from pathlib import Path

import torch
import torch.distributed as dist

dist.init_process_group("hccl")
rank, size = dist.get_rank(), dist.get_world_size()
torch.npu.set_device(int(os.environ["LOCAL_RANK"]))


def share(of, rows=size, dtype=torch.float32):
    return (torch.arange(rows * 6).view(rows, 6) % 5 + of + 1).to(dtype)


def expect(actual, expected):
    torch.testing.assert_close(actual, expected, check_device=False)


everyone = [share(one) for one in range(size)]
for dtype in torch.float16, torch.int32, torch.int64:
    for how, combine in ("SUM", torch.sum), ("MAX", torch.amax), ("PRODUCT", torch.prod):
        data = share(rank, dtype=dtype).npu()
        dist.all_reduce(data, getattr(dist.ReduceOp, how))
        expect(data, combine(torch.stack(everyone), 0).to(dtype))

data = share(rank).npu().T
dist.all_reduce(data, dist.ReduceOp.AVG, async_op=True).wait()
expect(data, sum(everyone).T / size)

data = share(rank).npu()
dist.reduce(data, 1)
expect(data, sum(everyone) if rank == 1 else share(rank))
dist.broadcast(data, 0)
expect(data, share(0))

own = share(rank).npu()
parts = [torch.empty_like(own) for _ in range(size)]
dist.all_gather(parts, own)
expect(parts, everyone)
whole = own.new_empty(size * size, 6)
dist.all_gather_into_tensor(whole, own)
expect(whole, torch.cat(everyone))
dist.gather(own * 2, parts if rank == 1 else None, 1)
expect(parts, [one * (2 if rank == 1 else 1) for one in everyone])
dist.scatter(data, parts if rank == 1 else None, 1)
expect(data, share(rank) * 2)

row = own.new_empty(1, 6)
dist.reduce_scatter_tensor(row, own)
expect(row[0], sum(everyone)[rank])
dist.all_to_all_single(data, own)
expect(data, torch.stack(everyone)[:, rank])
# Rank r gets r rows from each.
uneven = own.new_empty(size * rank, 6)
dist.all_to_all_single(uneven, share(rank, sum(range(size))).npu(), [rank] * size, list(range(size)))
expect(uneven, torch.cat([share(one, sum(range(rank + 1)))[sum(range(rank)) :] for one in range(size)]))

ring = [dist.P2POp(dist.isend, own, (rank + 1) % size), dist.P2POp(dist.irecv, data, (rank - 1) % size)]
for work in dist.batch_isend_irecv(ring):
    work.wait()
expect(data, share((rank - 1) % size))

names = [None] * size
dist.all_gather_object(names, dist.group.WORLD._get_backend(torch.device("npu")).get_hccl_comm_name(rank))
assert len(set(names)) == 1 and names[0].startswith("tilepod_group")

pair = dist.new_group([0, size - 1])
data = share(rank).npu()
if rank in (0, size - 1):
    dist.all_reduce(data, group=pair)
    expect(data, share(0) + share(size - 1))
dist.barrier()

if "--no-ports" in sys.argv:
    assert not [link for link in Path("/proc/self/fd").iterdir() if "socket" in str(link.resolve())][1:]
dist.destroy_process_group()
print(f"rank {rank} verified\n", end="")
