"""PyTorch's `npu` device, on tilepod. docs/pytorch.md has the manual."""

import enum

import torch

from torch_npu import _distributed, npu
from torch_npu._references import (
    npu_fused_infer_attention_score,
    npu_grouped_matmul,
    npu_moe_init_routing_v2,
    npu_moe_token_permute,
    npu_moe_token_unpermute,
    npu_quant_matmul,
    npu_quantize,
    npu_swiglu,
)

__all__ = [
    "Format",
    "get_npu_format",
    "npu",
    "npu_format_cast",
    "npu_format_cast_",
    "npu_fused_infer_attention_score",
    "npu_grouped_matmul",
    "npu_moe_init_routing_v2",
    "npu_moe_token_permute",
    "npu_moe_token_unpermute",
    "npu_quant_matmul",
    "npu_quantize",
    "npu_swiglu",
]
__version__ = torch.__version__.split("+")[0] + "+tilepod"


class Format(enum.IntEnum):
    NCHW = 0
    ND = 2
    FRACTAL_NZ = 29
    NCDHW = 30


def get_npu_format(tensor: torch.Tensor) -> Format:
    return Format(torch.ops.npu.get_npu_format(tensor))


def npu_format_cast(input: torch.Tensor, acl_format: int) -> torch.Tensor:
    return torch.ops.npu.npu_format_cast(input, int(acl_format))


def npu_format_cast_(input: torch.Tensor, acl_format: int) -> torch.Tensor:
    input.data = npu_format_cast(input.data, acl_format)
    return input


def __getattr__(name: str) -> None:
    raise AttributeError(f"tilepod's torch_npu has no '{name}'; it has {', '.join(__all__)}")


torch._register_device_module("npu", npu)
torch.utils.generate_methods_for_privateuse1_backend(for_storage=True)
torch.Tensor.npu_format_cast = npu_format_cast
_distributed.register()
