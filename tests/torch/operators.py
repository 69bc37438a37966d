"""Every operator of `tilepod_torch.ops`, against PyTorch on the CPU. Small whole numbers keep all of it exact."""

import pytest
import torch
import torch.distributed as dist

from tilepod_torch import ops

dist.init_process_group("hccl")
rank, size = dist.get_rank(), dist.get_world_size()
torch.npu.set_device(rank)


def drawn(seed, *shape, least=-1, most=1):
    return torch.randint(least, most + 1, shape, generator=torch.Generator().manual_seed(seed)).float()


def expect(actual, expected):
    assert actual.shape == expected.shape, (actual.shape, expected.shape)
    assert torch.equal(actual.cpu().float(), expected.float())


def on_npu(tensor):
    return tensor.bfloat16().npu()


shares = [drawn(peer, 2 * size, 300) for peer in range(size)]
tiered = {"algorithm": "tiered", "ranks_per_server": 2}
own = on_npu(shares[rank])
expect(ops.all_reduce(own, **tiered), sum(shares))
expect(ops.reduce_scatter(own, "max", **tiered), torch.stack(shares).amax(0)[2 * rank : 2 * rank + 2])
expect(ops.all_gather(own.t(), **tiered), torch.cat([share.t() for share in shares]))
expect(ops.broadcast(own, size - 1), shares[-1])
sent = [[(sender + 2 * receiver) % 3 for receiver in range(size)] for sender in range(size)]
arrived = [shares[peer][: sum(sent[peer])].split(sent[peer])[rank] for peer in range(size)]
expect(ops.all_to_all_v(own[: sum(sent[rank])], sent[rank], list(map(len, arrived))), torch.cat(arrived))

counts = [3, 0, 140]
a, b = drawn(1, 143, 40), drawn(2, 3, 50, 40)
products = torch.cat([rows @ weights.t() for rows, weights in zip(a.split(counts), b, strict=True)])
expect(ops.grouped_gemm(on_npu(a), on_npu(b).mT, torch.tensor(counts).npu()), products)

# More shapes than a group keeps operators for, and on two streams.
side = torch.npu.Stream()
for m in range(30, 37):
    with torch.npu.stream(side if m % 2 else torch.npu.default_stream()):
        lefts, rights = [drawn(peer, m, 24) for peer in range(size)], [drawn(9 + peer, 24, 20) for peer in range(size)]
        total = sum(left @ right for left, right in zip(lefts, rights, strict=True))
        left, right = on_npu(lefts[rank]), on_npu(rights[rank])
        expect(ops.gemm_allreduce(left, right), total)
        expect(ops.gemm_reducescatter(left, right.t().contiguous().t()), total.tensor_split(size)[rank])
        expect(ops.allgather_gemm(on_npu(lefts[0].tensor_split(size)[rank]), right, rows=m), lefts[0] @ rights[rank])

moe = ops.MoeExchange(tokens=9, hidden=40, topk=2, experts=3 * size)
tokens = [drawn(peer, 3 * peer, 40) for peer in range(size)]
chosen = [drawn(peer, 3 * peer, 2, least=0, most=3 * size).argsort(1) * size + peer for peer in range(size)]
routing = chosen[rank].npu(), torch.full((3 * rank, 2), 0.5).npu()
experts = torch.cat(chosen).flatten()
order = experts.argsort(stable=True)
rows = torch.cat(tokens)[order[experts[order] // 3 == rank] // 2]
quantized = moe.dispatch(on_npu(tokens[rank]), *routing, quantize=True)
expect(quantized.rows[: len(rows)], rows * 127)
expect(quantized.scales[: len(rows)], torch.full((len(rows),), 1.0) / 127)
given = moe.dispatch(tokens[rank].to(torch.int8).npu(), *routing, scales=torch.ones(3 * rank).npu())
expect(given.rows[: len(rows)], rows)
dispatched = moe.dispatch(on_npu(tokens[rank]), *routing)
expect(dispatched.counts, experts.bincount(minlength=3 * size)[3 * rank : 3 * rank + 3])
expect(dispatched.rows[: len(rows)], rows)
expect(moe.combine(dispatched.rows), tokens[rank])

for call, words in [
    (lambda: ops.all_reduce(own.cpu()), "x is on cpu"),
    (lambda: ops.all_reduce(own, algorithm="best"), "must be one of auto"),
    (lambda: ops.all_reduce(own, ranks_per_server=3), "do not fill servers of 3"),
    (lambda: ops.gemm_allreduce(own, own), "their K differs"),
    (lambda: ops.gemm_allreduce(own.clone().requires_grad_(), own.t()), "requires a gradient"),
    (lambda: moe.dispatch(own, *routing), "x has the shape"),
]:
    with pytest.raises(ValueError, match=words):
        call()
dist.destroy_process_group()
print(f"rank {rank} verified\n", end="")
