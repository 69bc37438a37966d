"""Devices, their properties and their memory."""

import contextlib
import ctypes
import dataclasses
from collections.abc import Iterator
from typing import TypeAlias

import torch

from tilepod_torch import runtime

Device: TypeAlias = torch.device | str | int | None

ACL_DEV_ATTR_AICORE_CORE_NUM = 101
ACL_DEV_ATTR_VECTOR_CORE_NUM = 201


@dataclasses.dataclass(frozen=True)
class DeviceProperties:
    name: str
    total_memory: int
    cube_core_num: int
    vector_core_num: int


def device_count() -> int:
    return int(runtime.library().tilepod_device_count())


def current_device() -> int:
    return int(torch.accelerator.current_device_index())


def index_of(device: Device) -> int:
    if device is not None and not isinstance(device, int):
        device = torch.device(device)
        if device.type != "npu":
            raise ValueError(f"expected an npu device, but got {device}")
        device = device.index
    if device is None or device < 0:
        return current_device()
    if device >= device_count():
        raise RuntimeError(f"there is no npu:{device}; the pod has devices 0 to {device_count() - 1}")
    return int(device)


def set_device(device: Device) -> None:
    torch.accelerator.set_device_index(index_of(device))


@contextlib.contextmanager
def device(chosen: Device) -> Iterator[None]:
    before = current_device()
    set_device(chosen)
    try:
        yield
    finally:
        set_device(before)


def get_device_name(device: Device = None) -> str:
    index_of(device)
    return runtime.soc_name()


def get_device_properties(device: Device = None) -> DeviceProperties:
    def count_of(attribute: int) -> int:
        count = ctypes.c_int64()
        runtime.check(runtime.library().aclrtGetDeviceInfo(index_of(device), attribute, ctypes.byref(count)))
        return count.value

    cores = count_of(ACL_DEV_ATTR_AICORE_CORE_NUM), count_of(ACL_DEV_ATTR_VECTOR_CORE_NUM)
    return DeviceProperties(get_device_name(device), mem_get_info(device)[1], *cores)


def mem_get_info(device: Device = None) -> tuple[int, int]:
    free, total = torch.accelerator.get_memory_info(index_of(device))
    return free, total


def empty_cache() -> None:
    torch.accelerator.empty_cache()


def memory_allocated(device: Device = None) -> int:
    return int(torch.accelerator.memory_allocated(index_of(device)))


def max_memory_allocated(device: Device = None) -> int:
    return int(torch.accelerator.max_memory_allocated(index_of(device)))


def reset_peak_memory_stats(device: Device = None) -> None:
    torch.accelerator.reset_peak_memory_stats(index_of(device))
