"""The operators of `tilepod::ops` on tensors. Each is queued on the current stream; see docs/reference/operators.md."""

import ctypes
import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import torch
import torch.distributed as dist

from tilepod_torch.operator_calls import call, operand, session_of

__all__ = [
    "Dispatched",
    "MoeExchange",
    "all_gather",
    "all_reduce",
    "all_to_all_v",
    "allgather_gemm",
    "broadcast",
    "gemm_allreduce",
    "gemm_reducescatter",
    "grouped_gemm",
    "reduce_scatter",
]

Group: TypeAlias = dist.ProcessGroup | None

FLOATS = (torch.float16, torch.bfloat16, torch.float32)
INDICES = (torch.int32, torch.int64)
# Each in the order of its enumeration in C++.
ALGORITHMS = ("auto", "ring", "mesh-atomic", "mesh-reduce", "one-shot", "built-in", "two-shot", "tiered")
REDUCTIONS = ("sum", "max", "min")
FORMS = ("auto", "latency", "throughput")
ALL_REDUCE, REDUCE_SCATTER, ALL_GATHER = range(3)
ROW_MAJOR, COLUMN_MAJOR = range(2)


def _choice(name: str, given: str, names: Sequence[str]) -> int:
    if given not in names:
        raise ValueError(f"{name} is {given!r}, but must be one of {', '.join(names)}")
    return names.index(given)


def _share_of(rows: int, ranks: int, rank: int) -> int:
    return rows // ranks + (rank < rows % ranks)


def _int32(indices: torch.Tensor) -> torch.Tensor:
    """What does not fit stays out of range, so that the kernel names it."""
    limits = torch.iinfo(torch.int32)
    return (indices if indices.dtype == torch.int32 else indices.clamp(limits.min, limits.max).int()).contiguous()


def _reduce(x: torch.Tensor, scatters: bool, op: str, group: Group, algorithm: str, server: int) -> torch.Tensor:
    session = session_of(group)
    x = operand("x", x, (*FLOATS, torch.int32)).contiguous()
    if scatters and (x.dim() == 0 or len(x) % session.size != 0):
        raise ValueError(f"reduce_scatter cannot share the first axis of {tuple(x.shape)} among {session.size} ranks")
    result = x.new_empty((len(x) // session.size, *x.shape[1:]) if scatters else x.shape)
    how = _choice("op", op, REDUCTIONS), _choice("algorithm", algorithm, ALGORITHMS), server
    session.call("reductions", x.dtype, "reduce", scatters, x, result, result.numel(), *how)
    return result


def all_reduce(
    x: torch.Tensor, op: str = "sum", group: Group = None, algorithm: str = "auto", ranks_per_server: int = 0
) -> torch.Tensor:
    return _reduce(x, False, op, group, algorithm, ranks_per_server)


def reduce_scatter(
    x: torch.Tensor, op: str = "sum", group: Group = None, algorithm: str = "auto", ranks_per_server: int = 0
) -> torch.Tensor:
    """This rank's share of the first axis."""
    return _reduce(x, True, op, group, algorithm, ranks_per_server)


def all_gather(
    x: torch.Tensor, group: Group = None, algorithm: str = "auto", ranks_per_server: int = 0
) -> torch.Tensor:
    """All ranks' tensors, joined along the first axis."""
    session = session_of(group)
    x = torch.atleast_1d(operand("x", x)).contiguous()
    result = x.new_empty((session.size * len(x), *x.shape[1:]))
    how = _choice("algorithm", algorithm, ALGORITHMS), ranks_per_server
    session.call("moves", None, "all_gather", x, result, x.nbytes, *how)
    return result


def broadcast(
    x: torch.Tensor, root: int, group: Group = None, algorithm: str = "auto", ranks_per_server: int = 0
) -> torch.Tensor:
    """The tensor of the group's rank `root`."""
    result = operand("x", x).clone(memory_format=torch.contiguous_format)
    how = _choice("algorithm", algorithm, ALGORITHMS), ranks_per_server
    session_of(group).call("moves", None, "broadcast", result, result.nbytes, root, *how)
    return result


def all_to_all_v(x: torch.Tensor, sent: Sequence[int], received: Sequence[int], group: Group = None) -> torch.Tensor:
    """The counts are rows of the first axis, for each rank and from each."""
    session = session_of(group)
    x = torch.atleast_1d(operand("x", x)).contiguous()
    sent, received = [int(rows) for rows in sent], [int(rows) for rows in received]
    if {len(sent), len(received)} != {session.size} or min(*sent, *received) < 0 or sum(sent) != len(x):
        raise ValueError(f"all_to_all_v got {sent} and {received} for {len(x)} rows on {session.size} ranks")
    result = x.new_empty((sum(received), *x.shape[1:]))
    row_bytes = math.prod(x.shape[1:]) * x.element_size()

    def in_bytes(counts: Sequence[int]) -> ctypes.Array[ctypes.c_int64]:
        array: ctypes.Array[ctypes.c_int64] = (ctypes.c_int64 * session.size)(*(rows * row_bytes for rows in counts))
        return array

    session.call("moves", None, "all_to_all_v", x, in_bytes(sent), result, in_bytes(received))
    return result


def _factors(a: torch.Tensor, b: torch.Tensor, shape_of_b: str) -> tuple[torch.Tensor, torch.Tensor, int]:
    """A transposed b, such as a Linear's `weight.t()`, is used as it lies."""
    a = operand("a", a, (*FLOATS, torch.int8), "M K").contiguous()
    b = operand("b", b, [a.dtype], shape_of_b)
    if a.size(1) != b.size(-2):
        raise ValueError(f"a is {tuple(a.shape)} and b is {tuple(b.shape)}, so their K differs")
    is_transposed = b.mT.is_contiguous() and not b.is_contiguous()
    return (a, b, COLUMN_MAJOR) if is_transposed else (a, b.contiguous(), ROW_MAJOR)


def _new_product(a: torch.Tensor, rows: int, cols: int) -> torch.Tensor:
    return a.new_empty((rows, cols), dtype=torch.int32 if a.dtype == torch.int8 else a.dtype)


def grouped_gemm(a: torch.Tensor, b: torch.Tensor, counts: torch.Tensor) -> torch.Tensor:
    """The next `counts[g]` rows of a, times `b[g]`. Rows beyond their sum are not written."""
    a, b, layout = _factors(a, b, "groups K N")
    counts = _int32(operand("counts", counts, INDICES, "groups"))
    groups, k, n = b.shape
    if len(counts) != groups:
        raise ValueError(f"there are {len(counts)} counts for {groups} groups")
    c = _new_product(a, len(a), n)
    if c.numel() > 0:
        stream = torch.npu.current_stream()
        call("grouped_gemm", a.dtype, "grouped_gemm", stream, groups, len(a), n, k, layout, a, b, counts, c)
    return c


def _fused(fusion: int, a: torch.Tensor, b: torch.Tensor, group: Group, rows: int | None = None) -> torch.Tensor:
    session = session_of(group)
    a, b, layout = _factors(a, b, "K N")
    m = len(a) if fusion != ALL_GATHER else len(a) * session.size if rows is None else rows
    own_rows = _share_of(m, session.size, session.rank)
    if fusion == ALL_GATHER and len(a) != own_rows:
        raise ValueError(f"of {m} rows, rank {session.rank} holds {own_rows}, but a has {len(a)}")
    k, n = b.shape
    c = _new_product(a, own_rows if fusion == REDUCE_SCATTER else m, n)
    session.call("fused", a.dtype, "launch_fused", fusion, m, n, k, layout, a, b, c)
    return c


def gemm_allreduce(a: torch.Tensor, b: torch.Tensor, group: Group = None) -> torch.Tensor:
    """The sum of all ranks' `a @ b`."""
    return _fused(ALL_REDUCE, a, b, group)


def gemm_reducescatter(a: torch.Tensor, b: torch.Tensor, group: Group = None) -> torch.Tensor:
    """This rank's rows of that sum, as `tensor_split` shares them out."""
    return _fused(REDUCE_SCATTER, a, b, group)


def allgather_gemm(a: torch.Tensor, b: torch.Tensor, group: Group = None, rows: int | None = None) -> torch.Tensor:
    """All ranks' rows of a, times this rank's b. Give the `rows` of all if the ranks cannot share them evenly."""
    return _fused(ALL_GATHER, a, b, group, rows)


class Dispatched(NamedTuple):
    """Only the first `counts.sum()` rows and scales are written."""

    rows: torch.Tensor
    counts: torch.Tensor
    scales: torch.Tensor | None


class MoeExchange:
    """All ranks make it together. It holds its part of the window until the group is destroyed."""

    def __init__(
        self,
        tokens: int,
        hidden: int,
        topk: int,
        experts: int,
        dtype: torch.dtype = torch.bfloat16,
        capacity: int = 0,
        form: str = "auto",
        group: Group = None,
    ) -> None:
        if dtype not in FLOATS:
            raise ValueError(f"dtype is {dtype}, but must be {' or '.join(map(str, FLOATS))}")
        self._session = session_of(group)
        self._handle = handle = ctypes.c_void_p()
        problem = (ctypes.c_int64 * 5)(tokens, hidden, topk, experts, capacity)
        self._session.call("moe", dtype, "make_exchange", problem, _choice("form", form, FORMS), ctypes.byref(handle))
        self._session.closers.append(lambda: call("moe", dtype, "destroy_exchange", handle))
        self.dtype = dtype
        self.hidden = hidden
        self.topk = topk
        self.own_experts = experts // self._session.size
        self.capacity: int = problem[4]
        self._tokens = 0

    def dispatch(
        self,
        x: torch.Tensor,
        expert_ids: torch.Tensor,
        weights: torch.Tensor,
        quantize: bool = False,
        scales: torch.Tensor | None = None,
    ) -> Dispatched:
        """With `quantize` the rows are int8. With `scales`, x is int8 already."""
        x = operand("x", x, [self.dtype if scales is None else torch.int8], "tokens hidden").contiguous()
        expert_ids = _int32(operand("expert_ids", expert_ids, INDICES))
        weights = operand("weights", weights, FLOATS).float().contiguous()
        given: dict[str, tuple[torch.Tensor, tuple[int, ...]]] = {
            "x": (x, (len(x), self.hidden)),
            "expert_ids": (expert_ids, (len(x), self.topk)),
            "weights": (weights, (len(x), self.topk)),
        }
        if scales is not None:
            scales = operand("scales", scales, [torch.float32]).contiguous()
            given["scales"] = scales, (len(x),)
        for name, (tensor, shape) in given.items():
            if tensor.shape != shape:
                raise ValueError(f"{name} has the shape {tuple(tensor.shape)}, but must have {shape}")
        if quantize and x.dtype == torch.float32:
            raise ValueError("quantize takes float16 and bfloat16, but x has float32")
        is_int8 = quantize or scales is not None
        result = Dispatched(
            x.new_empty((self.capacity, self.hidden), dtype=torch.int8 if is_int8 else self.dtype),
            x.new_empty(self.own_experts, dtype=torch.int32),
            x.new_empty(self.capacity, dtype=torch.float32) if is_int8 else None,
        )
        routing = expert_ids, weights, len(x)
        places = x, scales, result.rows, result.scales, result.counts
        self._session.call("moe", self.dtype, "dispatch", self._handle, *routing, scales is not None, *places)
        self._tokens = len(x)
        return result

    def combine(self, rows: torch.Tensor) -> torch.Tensor:
        """For each token of the last dispatch, the weighted sum of its rows."""
        rows = operand("rows", rows, [self.dtype]).contiguous()
        if rows.shape != (self.capacity, self.hidden):
            raise ValueError(f"rows has the shape {tuple(rows.shape)}, but must have {(self.capacity, self.hidden)}")
        y = rows.new_empty((self._tokens, self.hidden))
        self._session.call("moe", self.dtype, "combine", self._handle, rows, y)
        return y
