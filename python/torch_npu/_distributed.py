"""torch.distributed's backend `hccl`."""

import itertools
import os
from collections.abc import Iterator
from datetime import timedelta
from typing import Any
from urllib.parse import parse_qs, urlparse

import torch.distributed as dist
from torch.distributed.rendezvous import _rendezvous_handlers

_meetings = itertools.count()


def _new_group(store: dist.Store, rank: int, size: int, timeout: timedelta) -> dist.ProcessGroup:
    from torch_npu._process_group import ProcessGroupHCCL

    return ProcessGroupHCCL(store, rank, size)


def _meet_in_file(url: str, timeout: timedelta = timedelta(minutes=30), **_: Any) -> Iterator[tuple[Any, int, int]]:
    """For ranks of `tilepod run -n`, in place of a store that would listen on every address."""
    given = {name: int(values[0]) for name, values in parse_qs(urlparse(url).query).items() if values[0].isdigit()}
    store = dist.FileStore(os.environ["TILEPOD_TORCH_STORE"], -1)
    store.set_timeout(timeout)
    rank, size = (given.get(name.lower(), int(os.environ[name])) for name in ("RANK", "WORLD_SIZE"))
    yield dist.PrefixStore(str(next(_meetings)), store), rank, size


def register() -> None:
    if not dist.is_available():
        return
    dist.Backend.register_backend("hccl", _new_group, devices=["npu"])
    dist.is_hccl_available = lambda: True
    if "TILEPOD_TORCH_STORE" in os.environ:
        _rendezvous_handlers["env"] = _meet_in_file
