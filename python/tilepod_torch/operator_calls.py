"""Reaches the libraries of `operators`, and keeps a team for each process group."""

import ctypes
import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.distributed as dist

import torch_npu
from tilepod_torch import build, runtime
from torch_npu import npu
from torch_npu._communicator import Communicator
from torch_npu._process_group import ProcessGroupHCCL

ELEMENTS = {
    torch.float16: "half",
    torch.bfloat16: "bfloat16_t",
    torch.float32: "float",
    torch.int8: "int8_t",
    torch.int32: "int32_t",
}


@functools.cache
def _library(source: str, dtype: torch.dtype | None) -> ctypes.CDLL:
    flags = [] if dtype is None else [f"-DOPERATOR_ELEMENT={ELEMENTS[dtype]}"]
    flags += ["--cce-aicore-arch=dav-c310"] if runtime.soc_name().startswith("Ascend950") else []
    return ctypes.CDLL(str(build.built_operators(runtime.installation(), source, flags)))


def _plain(argument: Any) -> Any:
    if isinstance(argument, torch.Tensor):
        return ctypes.c_void_p(argument.data_ptr())
    return ctypes.c_int64(argument) if isinstance(argument, int) else argument


def call(source: str, dtype: torch.dtype | None, name: str, *arguments: Any) -> None:
    function = getattr(_library(source, dtype), name)
    function.restype = ctypes.c_char_p
    if (refusal := function(*map(_plain, arguments))) is not None:
        fault = runtime.take_fault()
        raise RuntimeError(fault) if fault else ValueError(refusal.decode(errors="replace"))


def operand(name: str, tensor: torch.Tensor, dtypes: Sequence[torch.dtype] = (), shape: str = "") -> torch.Tensor:
    """In the format ND, with its strides as they are. `shape` has a word for each axis."""
    if tensor.device != torch.device("npu", npu.current_device()):
        raise ValueError(f"{name} is on {tensor.device}, but must be on the current device, npu:{npu.current_device()}")
    if dtypes and tensor.dtype not in dtypes:
        raise ValueError(f"{name} has {tensor.dtype}, but must have {' or '.join(map(str, dtypes))}")
    if shape and tensor.dim() != len(shape.split()):
        raise ValueError(f"{name} has the shape {tuple(tensor.shape)}, but must be {' x '.join(shape.split())}")
    if tensor.requires_grad and torch.is_grad_enabled():
        raise ValueError(f"{name} requires a gradient, which these operators do not give; use torch.no_grad()")
    is_nz = torch_npu.get_npu_format(tensor) == torch_npu.Format.FRACTAL_NZ
    return torch_npu.npu_format_cast(tensor, torch_npu.Format.ND) if is_nz else tensor


class Session:
    """It has a communicator of its own, so the group's window stays free for the program's kernels."""

    def __init__(self, group: ProcessGroupHCCL) -> None:
        self.rank = group.rank()
        self.size = group.size()
        self.closers: list[Callable[[], None]] = []
        self._communicator = Communicator(group.shared_root_info("operators"), self.rank, self.size)
        self._stream = npu.current_stream()
        self._handle = ctypes.c_void_p()
        call("session", None, "open_session", self._communicator.handle, self._stream, ctypes.byref(self._handle))

    def call(self, source: str, dtype: torch.dtype | None, name: str, *arguments: Any) -> None:
        """A team's operators share its window, so each follows the one before, on whatever stream."""
        if not self._handle:
            raise RuntimeError("the process group has been destroyed")
        stream = npu.current_stream()
        if stream.device != self._stream.device:
            raise ValueError(f"this rank of the group is on {self._stream.device}, but {stream.device} is current")
        if stream != self._stream:
            stream.wait_stream(self._stream)
            self._stream = stream
        call(source, dtype, name, self._handle, stream, *arguments)

    def close(self) -> None:
        handle, self._handle = self._handle, ctypes.c_void_p()
        call("session", None, "close_session", handle, self._stream)
        for close in self.closers:
            close()
        self._communicator.destroy()


_sessions: dict[ProcessGroupHCCL, Session] = {}


def session_of(group: dist.ProcessGroup | None) -> Session:
    chosen = dist.group.WORLD if group is None else group
    if not isinstance(chosen, ProcessGroupHCCL):
        raise ValueError(f"the group must have the backend hccl, but is {chosen}; call init_process_group('hccl')")
    if chosen not in _sessions:
        _sessions[chosen] = Session(chosen)
        chosen.at_shutdown.append(lambda: _sessions.pop(chosen).close())
    return _sessions[chosen]
