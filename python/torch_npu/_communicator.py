"""HCCL's calls on tensors. They are queued on the current stream."""

import ctypes
import itertools
from typing import Any

import torch
from torch.distributed import ReduceOp

from tilepod_torch import runtime
from torch_npu import npu

ROOT_INFO_BYTES = 4108
NAME_BYTES = 128
BYTE_TYPE = 7
SUMMED_TYPES = {torch.int32: 2, torch.float16: 3, torch.float32: 4, torch.bfloat16: 11}
# Each with HCCL's number, if tilepod has it.
REDUCTIONS = [
    (ReduceOp.SUM, 0, torch.sum),
    (ReduceOp.PRODUCT, None, torch.prod),
    (ReduceOp.MAX, 2, torch.amax),
    (ReduceOp.MIN, 3, torch.amin),
]


def new_root_info() -> bytes:
    root_info = ctypes.create_string_buffer(ROOT_INFO_BYTES)
    runtime.check(runtime.library().HcclGetRootInfo(root_info))
    return root_info.raw


def _bytes_of(tensor: torch.Tensor) -> tuple[ctypes.c_uint64, int]:
    return ctypes.c_uint64(tensor.nbytes), BYTE_TYPE


class Communicator:
    """Tensors must be contiguous."""

    def __init__(self, root_info: bytes, rank: int, size: int) -> None:
        self.rank = rank
        self.size = size
        self.handle = ctypes.c_void_p()
        runtime.check(runtime.library().HcclCommInitRootInfo(size, root_info, rank, ctypes.byref(self.handle)))

    def name(self) -> str:
        text = ctypes.create_string_buffer(NAME_BYTES)
        runtime.check(runtime.library().HcclGetCommName(self.handle, text))
        return text.value.decode()

    def destroy(self) -> None:
        runtime.check(runtime.library().HcclCommDestroy(self.handle))

    def _call(self, name: str, *arguments: Any) -> None:
        plain = [ctypes.c_void_p(one.data_ptr()) if isinstance(one, torch.Tensor) else one for one in arguments]
        runtime.check(getattr(runtime.library(), name)(*plain, self.handle, npu.current_stream()))

    def barrier(self) -> None:
        self._call("HcclBarrier")

    def broadcast(self, data: torch.Tensor, root: int) -> None:
        self._call("HcclBroadcast", data, *_bytes_of(data), root)

    def all_gather(self, output: torch.Tensor, source: torch.Tensor) -> None:
        self._call("HcclAllGather", source, output, *_bytes_of(source))

    def scatter(self, output: torch.Tensor, source: torch.Tensor, root: int) -> None:
        self._call("HcclScatter", source, output, *_bytes_of(output), root)

    def all_to_all(self, output: torch.Tensor, source: torch.Tensor) -> None:
        share = ctypes.c_uint64(source.nbytes // self.size), BYTE_TYPE
        self._call("HcclAlltoAll", source, *share, output, *share)

    def all_to_all_v(self, output: torch.Tensor, received: list[int], source: torch.Tensor, sent: list[int]) -> None:
        """The shares are in bytes."""

        def shares(counts: list[int]) -> tuple[Any, Any, int]:
            array = ctypes.c_uint64 * self.size
            return array(*counts), array(0, *itertools.accumulate(counts[:-1])), BYTE_TYPE

        self._call("HcclAlltoAllV", source, *shares(sent), output, *shares(received))

    def exchange(self, transfers: list[tuple[torch.Tensor, int, bool]]) -> None:
        """Each is a tensor, a peer and whether to send. A send holds its stream, so all ranks go in one order."""
        for data, peer, sends in sorted(transfers, key=lambda one: (self.rank, one[1])[:: 1 if one[2] else -1]):
            if data.numel() > 0:
                self._call("HcclSend" if sends else "HcclRecv", data, *_bytes_of(data), peer)

    def reduce(self, output: torch.Tensor, source: torch.Tensor, how: ReduceOp, scatters: bool) -> None:
        if how == ReduceOp.AVG:
            self.reduce(output, source, ReduceOp.SUM, scatters)
            output.div_(self.size, rounding_mode=None if output.is_floating_point() else "trunc")
            return
        found = [(number, combine) for kind, number, combine in REDUCTIONS if how == kind]
        if not found:
            raise RuntimeError(f"hccl has SUM, PRODUCT, MAX, MIN and AVG, but not {getattr(how, 'op', how)}")
        number, combine = found[0]
        if number is not None and source.dtype in SUMMED_TYPES:
            name = "HcclReduceScatter" if scatters else "HcclAllReduce"
            self._call(name, source, output, ctypes.c_uint64(output.numel()), SUMMED_TYPES[source.dtype], number)
            return
        shares = output.new_empty((self.size, *output.shape))
        (self.all_to_all if scatters else self.all_gather)(shares, source)
        output.copy_(combine(shares, 0))
