"""Streams and events: PyTorch's own, with the handles that launches take."""

import contextlib
import ctypes
import functools
from collections.abc import Iterator
from typing import Any

import torch

from torch_npu._tilepod import backend
from torch_npu.npu.devices import Device, device, index_of


class Event:
    """It holds PyTorch's, whose methods refuse a subclass."""

    def __init__(self, enable_timing: bool = False, blocking: bool = False) -> None:
        self._plain = torch.Event("npu", enable_timing=enable_timing, blocking=blocking)

    @property
    def device(self) -> torch.device:
        return self._plain.device

    def record(self, stream: torch.Stream | None = None) -> None:
        self._plain.record(stream or current_stream())

    def wait(self, stream: torch.Stream | None = None) -> None:
        self._plain.wait(stream or current_stream())

    def query(self) -> bool:
        return bool(self._plain.query())

    def synchronize(self) -> None:
        self._plain.synchronize()

    def elapsed_time(self, end_event: "Event") -> float:
        """In milliseconds."""
        self.synchronize()
        end_event.synchronize()
        return float(self._plain.elapsed_time(end_event._plain))


class Stream(torch.Stream):
    def __new__(cls, device: Device = None, priority: int = 0, **of_existing: int) -> Any:
        if of_existing:
            return super().__new__(cls, **of_existing)
        return super().__new__(cls, torch.device("npu", index_of(device)), priority=priority)

    def record_event(self, event: Event | None = None) -> Event:
        event = event or Event()
        event.record(self)
        return event

    def wait_event(self, event: Event) -> None:
        event.wait(self)

    def wait_stream(self, stream: torch.Stream) -> None:
        event = Event()
        event.record(stream)
        event.wait(self)

    @functools.cached_property
    def npu_stream(self) -> int:
        return int(backend.tilepod_torch_stream_handle(self.device_index, self.stream_id))

    @property
    def _as_parameter_(self) -> ctypes.c_void_p:
        return ctypes.c_void_p(self.npu_stream)


@functools.cache
def _existing(device_index: int, stream_id: int, device_type: int) -> Stream:
    return Stream(stream_id=stream_id, device_index=device_index, device_type=device_type)


def current_stream(device: Device = None) -> Stream:
    plain = torch.accelerator.current_stream(index_of(device))
    return _existing(plain.device_index, plain.stream_id, plain.device_type)


def default_stream(device: Device = None) -> Stream:
    return _existing(index_of(device), 0, current_stream(device).device_type)


def set_stream(stream: torch.Stream | None) -> None:
    if stream is not None:
        torch.accelerator.set_stream(stream)


@contextlib.contextmanager
def stream(chosen: torch.Stream | None) -> Iterator[None]:
    if chosen is None:
        yield
        return
    with device(chosen.device_index):
        before = current_stream()
        set_stream(chosen)
        try:
            yield
        finally:
            set_stream(before)


def synchronize(device: Device = None) -> None:
    torch.accelerator.synchronize(index_of(device))
