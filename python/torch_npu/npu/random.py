"""The default generators of the devices."""

import torch

from torch_npu.npu.devices import Device, device_count, index_of


def _generator(device: Device = None) -> torch.Generator:
    return torch.ops.tilepod.default_generator(index_of(device))


def manual_seed(seed: int) -> None:
    _generator().manual_seed(int(seed))


def manual_seed_all(seed: int) -> None:
    for index in range(device_count()):
        _generator(index).manual_seed(int(seed))


def initial_seed() -> int:
    return int(_generator().initial_seed())


def get_rng_state(device: Device = None) -> torch.Tensor:
    return _generator(device).get_state()


def set_rng_state(new_state: torch.Tensor, device: Device = None) -> None:
    _generator(device).set_state(new_state)
