"""Those of the vendor's operators that tests compare kernels with. They compute in float, by the manual's formulas."""

from collections.abc import Sequence

import torch

ALL_TOKENS = 2**31 - 1


def _refuse(operator: str, **options: object) -> None:
    if given := [name for name, value in options.items() if isinstance(value, torch.Tensor) or value]:
        raise NotImplementedError(f"tilepod's {operator} does not take {', '.join(given)}")


def npu_swiglu(input: torch.Tensor, dim: int = -1) -> torch.Tensor:
    if input.size(dim) % 2 != 0:
        raise RuntimeError(f"npu_swiglu halves axis {dim}, but its size is {input.size(dim)}")
    gate, value = input.float().chunk(2, dim)
    return (torch.nn.functional.silu(gate) * value).to(input.dtype)


def npu_quantize(
    input: torch.Tensor,
    scales: torch.Tensor,
    zero_points: torch.Tensor | None,
    dtype: torch.dtype,
    axis: int = 1,
    div_mode: bool = True,
) -> torch.Tensor:
    integers = {torch.qint8: torch.int8, torch.quint8: torch.uint8, torch.qint32: torch.int32}.get(dtype, dtype)
    if integers not in (torch.int8, torch.uint8, torch.int32):
        raise NotImplementedError(f"tilepod's npu_quantize gives qint8, quint8 and int32, but not {dtype}")
    if not div_mode and axis != -2:
        axis = -1

    def along_axis(values: torch.Tensor) -> torch.Tensor:
        return values.float().reshape([-1] + [1] * (input.dim() - 1 - axis % input.dim()))

    scaled = input.float() / along_axis(scales) if div_mode else input.float() * along_axis(scales)
    if zero_points is not None:
        scaled += along_axis(zero_points)
    return scaled.round().double().clamp(torch.iinfo(integers).min, torch.iinfo(integers).max).to(integers)


def npu_moe_token_permute(
    tokens: torch.Tensor, indices: torch.Tensor, num_out_tokens: int | None = None, padded_mode: bool = False
) -> tuple[torch.Tensor, torch.Tensor]:
    _refuse("npu_moe_token_permute", padded_mode=padded_mode)
    order = indices.flatten().argsort(stable=True)
    experts_per_token = indices.size(1) if indices.dim() == 2 else 1
    return tokens[order[: num_out_tokens or None] // experts_per_token], order.argsort().int()


def npu_moe_token_unpermute(
    permuted_tokens: torch.Tensor,
    sorted_indices: torch.Tensor,
    probs: torch.Tensor | None = None,
    padded_mode: bool = False,
    restore_shape: torch.Size | None = None,
) -> torch.Tensor:
    _refuse("npu_moe_token_unpermute", padded_mode=padded_mode, restore_shape=restore_shape)
    rows = permuted_tokens[sorted_indices]
    if probs is None:
        return rows
    return (rows.float().unflatten(0, probs.shape) * probs.float().unsqueeze(-1)).sum(1).to(rows.dtype)


def npu_moe_init_routing_v2(
    x: torch.Tensor,
    expert_idx: torch.Tensor,
    *,
    scale: torch.Tensor | None = None,
    offset: torch.Tensor | None = None,
    active_num: int = -1,
    expert_capacity: int = -1,
    expert_num: int = -1,
    drop_pad_mode: int = 0,
    expert_tokens_num_type: int = 0,
    expert_tokens_num_flag: bool = False,
    quant_mode: int = -1,
    active_expert_range: Sequence[int] = (),
    row_idx_type: int = 0,
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor, torch.Tensor]:
    _refuse("npu_moe_init_routing_v2", offset=offset, drop_pad_mode=drop_pad_mode)
    if quant_mode not in (-1, 1) or expert_tokens_num_type not in (0, 1):
        raise NotImplementedError(
            "tilepod's npu_moe_init_routing_v2 has quant_mode -1 and 1, and expert_tokens_num_type 0 and 1, "
            f"but got {quant_mode} and {expert_tokens_num_type}"
        )
    experts = expert_idx.flatten().long()
    first, end = active_expert_range or (0, expert_num if expert_num > 0 else int(experts.max()) + 1)
    is_active = (experts >= first) & (experts < end)
    order = experts.where(is_active, end).argsort(stable=True)
    row_idx = order.where(is_active[order], -1) if row_idx_type == 1 else order.argsort().where(is_active, -1)
    counts = (experts[is_active] - first).bincount(minlength=end - first)
    kept = order[: active_num if active_num > 0 else None]
    rows = x[kept // expert_idx.size(1)]
    if quant_mode == 1:  # `scale` smooths the rows, for all experts or for each
        smooth = 1 if scale is None else scale[(experts[kept] - first).clamp(0, len(scale) - 1)]
        rows, scales = _quantize_rows(rows.float() * smooth)
    else:
        scales = rows.new_zeros(len(rows)).float() if scale is None else scale[kept // expert_idx.size(1)]
    return rows, row_idx.int(), counts if expert_tokens_num_type == 1 else counts.cumsum(0), scales


def _quantize_rows(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    scales = rows.abs().amax(-1) / 127
    return (rows / scales.unsqueeze(-1)).nan_to_num(0).round().to(torch.int8), scales


def npu_grouped_matmul(
    x: Sequence[torch.Tensor],
    weight: Sequence[torch.Tensor],
    *,
    bias: Sequence[torch.Tensor] | None = None,
    group_list: Sequence[int] | torch.Tensor | None = None,
    split_item: int = 0,
    group_type: int | None = None,
    group_list_type: int = 0,
    output_dtype: torch.dtype | None = None,
    **others: object,
) -> list[torch.Tensor]:
    _refuse("npu_grouped_matmul", **others)
    if group_type not in (None, -1, 0) or group_list_type not in (0, 1) or not x[0].is_floating_point():
        raise NotImplementedError(
            "tilepod's npu_grouped_matmul groups the rows of floats, with group_list_type 0 or 1, but got "
            f"{x[0].dtype}, group_type {group_type} and group_list_type {group_list_type}"
        )
    if len(weight) == 1 and weight[0].dim() == 3:
        weight, bias = weight[0].unbind(), bias[0].unbind() if bias else None
    if len(x) == 1 and group_list is not None:
        ends = torch.as_tensor(group_list).cpu()
        x = x[0].tensor_split(ends.cumsum(0) if group_list_type == 1 else ends)[:-1]
    results = [
        (left.float() @ right.float() + (bias[group].float() if bias else 0)).to(output_dtype or left.dtype)
        for group, (left, right) in enumerate(zip(x, weight, strict=True))
    ]
    return [torch.cat(results)] if split_item >= 2 else results


def npu_quant_matmul(
    x1: torch.Tensor,
    x2: torch.Tensor,
    scale: torch.Tensor,
    *,
    pertoken_scale: torch.Tensor | None = None,
    bias: torch.Tensor | None = None,
    output_dtype: torch.dtype | None = None,
    **others: object,
) -> torch.Tensor:
    _refuse("npu_quant_matmul", **others)
    if x1.dtype != torch.int8 or not scale.is_floating_point() or not (output_dtype and output_dtype.is_floating_point):
        raise NotImplementedError(
            "tilepod's npu_quant_matmul takes int8 with a floating scale and output_dtype, "
            f"but got {x1.dtype}, {scale.dtype} and {output_dtype}"
        )
    sums = x1.double() @ x2.double()  # exact
    if bias is not None and not bias.is_floating_point():
        sums, bias = sums + bias, None
    scaled = sums.float() * scale.float() * (1 if pertoken_scale is None else pertoken_scale.float().unsqueeze(-1))
    return (scaled if bias is None else scaled + bias.float()).to(output_dtype)


def npu_fused_infer_attention_score(
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    *,
    atten_mask: torch.Tensor | None = None,
    num_heads: int = 1,
    scale: float = 1.0,
    pre_tokens: int = ALL_TOKENS,
    next_tokens: int = ALL_TOKENS,
    input_layout: str = "BSH",
    num_key_value_heads: int = 0,
    sparse_mode: int = 0,
    inner_precise: int = 0,
    softmax_lse_flag: bool = False,
    **others: object,
) -> tuple[torch.Tensor, torch.Tensor]:
    _refuse("npu_fused_infer_attention_score", **others)
    if input_layout not in ("BSH", "BSND", "BNSD") or sparse_mode not in range(5):
        raise NotImplementedError(
            "tilepod's npu_fused_infer_attention_score has the layouts BSH, BSND and BNSD, and sparse_mode 0 to 4, "
            f"but got {input_layout} and {sparse_mode}"
        )

    def by_heads(tensor: torch.Tensor, heads: int) -> torch.Tensor:
        tensor = tensor.unflatten(2, (heads, -1)) if input_layout == "BSH" else tensor
        tensor = tensor if input_layout == "BNSD" else tensor.transpose(1, 2)
        return tensor.float().repeat_interleave(num_heads // heads, 1)

    keys, values = (by_heads(tensor, num_key_value_heads or num_heads) for tensor in (key, value))
    scores = by_heads(query, num_heads) @ keys.transpose(2, 3) * scale
    if atten_mask is not None:  # without one the counts of tokens have no effect
        scores.masked_fill_(_hidden(scores, atten_mask, sparse_mode, pre_tokens, next_tokens), -torch.inf)
    result = (scores.softmax(-1).nan_to_num(0) @ values).to(query.dtype)
    result = result if input_layout == "BNSD" else result.transpose(1, 2)
    sums = scores.logsumexp(-1, keepdim=True) if softmax_lse_flag else scores.new_zeros(1)
    return (result.flatten(2) if input_layout == "BSH" else result).contiguous(), sums


def _hidden(scores: torch.Tensor, mask: torch.Tensor, sparse_mode: int, before: int, after: int) -> torch.Tensor:
    queries, keys = scores.shape[2:]
    ahead = torch.arange(keys, device=scores.device) - torch.arange(queries, device=scores.device).unsqueeze(1)
    if sparse_mode >= 3:  # the diagonal ends in the lower right corner
        ahead -= keys - queries
    outside_band = (ahead > after) | (ahead < -before)
    if sparse_mode >= 2:  # the mask is a fixed triangle that stands for the pattern
        return outside_band if sparse_mode == 4 else ahead > 0
    given = (mask.unsqueeze(1) if mask.dim() == 3 else mask)[..., :queries, :keys].bool()
    return given if sparse_mode == 1 or queries == 1 else given | outside_band
