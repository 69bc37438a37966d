"""torch.npu"""

import torch

from tilepod_torch import runtime
from torch_npu._tilepod import backend
from torch_npu.npu.devices import (
    current_device,
    device,
    device_count,
    empty_cache,
    get_device_name,
    get_device_properties,
    max_memory_allocated,
    mem_get_info,
    memory_allocated,
    reset_peak_memory_stats,
    set_device,
)
from torch_npu.npu.random import get_rng_state, initial_seed, manual_seed, manual_seed_all, set_rng_state
from torch_npu.npu.streams import Event, Stream, current_stream, default_stream, set_stream, stream, synchronize

__all__ = [
    "Event",
    "Stream",
    "config",
    "current_device",
    "current_stream",
    "default_stream",
    "device",
    "device_count",
    "empty_cache",
    "get_device_name",
    "get_device_properties",
    "get_rng_state",
    "init",
    "initial_seed",
    "is_available",
    "is_bf16_supported",
    "is_initialized",
    "manual_seed",
    "manual_seed_all",
    "max_memory_allocated",
    "mem_get_info",
    "memory_allocated",
    "reset_peak_memory_stats",
    "set_compile_mode",
    "set_device",
    "set_rng_state",
    "set_stream",
    "stream",
    "synchronize",
]


class _Config:
    __slots__ = ("_allows_nz",)

    def __init__(self) -> None:
        self._allows_nz = True

    @property
    def allow_internal_format(self) -> bool:
        return self._allows_nz

    @allow_internal_format.setter
    def allow_internal_format(self, is_allowed: bool) -> None:
        self._allows_nz = bool(is_allowed)
        backend.tilepod_torch_allow_nz(self._allows_nz)


config = _Config()


def is_available() -> bool:
    return True


def is_bf16_supported() -> bool:
    return True


def init() -> None:
    current_device()


def is_initialized() -> bool:
    return bool(runtime.library().tilepod_has_started())


def set_compile_mode(jit_compile: bool = False) -> None:
    """It chooses how the vendor's operators are built, which changes no result."""


# PyTorch asks each backend for these.


def get_amp_supported_dtype() -> list[torch.dtype]:
    return [torch.float16, torch.bfloat16]


def _is_in_bad_fork() -> bool:
    return False


def _lazy_init() -> None:
    """Without it, PyTorch 2.10 takes the device for unused, and skips synchronisations."""
