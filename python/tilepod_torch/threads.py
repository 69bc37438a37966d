"""Tells the runtime which threads may yet launch a kernel, so that it can prove a deadlock beside PyTorch's pools."""

import functools
import threading

from tilepod_torch import runtime


def _name(thread: threading.Thread) -> None:
    # Daemons, such as a progress bar's, wake up for ever. One that uses the device counts from then on.
    if thread.native_id is not None and not thread.daemon:
        runtime.library().tilepod_name_launching_thread(thread.native_id)


def follow_threads() -> None:
    start = threading.Thread.start

    @functools.wraps(start)
    def start_and_name(self: threading.Thread) -> None:
        start(self)
        _name(self)

    setattr(threading.Thread, start.__name__, start_and_name)
    for thread in threading.enumerate():
        _name(thread)
