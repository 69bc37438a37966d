"""Under `tilepod profile`, the clocks that benchmarks read give modelled time, as they do in C++."""

import ctypes
import os
import threading
import time
from collections.abc import Callable

from tilepod_torch import runtime


class ModelledClock:
    """It goes on from the real one once the pod has started. Other threads keep that for their timeouts."""

    def __init__(self, read_real: Callable[[], int]) -> None:
        self.read_real = read_real
        self.offset: int | None = None

    def nanoseconds(self) -> int:
        now = ctypes.c_int64()
        is_modelled = (
            threading.current_thread() is threading.main_thread()
            and runtime.library().tilepod_has_started()
            and runtime.library().tilepod_read_modelled_clock(None, ctypes.byref(now))
        )
        if not is_modelled:
            return self.read_real()
        if self.offset is None:
            self.offset = self.read_real() - now.value
        return self.offset + now.value

    def seconds(self) -> float:
        return self.nanoseconds() / 1e9


def model_clocks() -> None:
    if "TILEPOD_TIMED" not in os.environ:
        return
    for name in "perf_counter", "time":
        clock = ModelledClock(getattr(time, f"{name}_ns"))
        setattr(time, name, clock.seconds)
        setattr(time, f"{name}_ns", clock.nanoseconds)
