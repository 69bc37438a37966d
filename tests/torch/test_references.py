"""The vendor's operators, against loops and PyTorch's own."""

import math

import pytest
import torch

import torch_npu
from torch_npu.testing import testcase


def test_swiglu():
    result = torch_npu.npu_swiglu(torch.tensor([[1.0, -2, 3, 5]]).npu())
    assert result.tolist()[0] == pytest.approx([3 / (1 + math.exp(-1)), -10 / (1 + math.exp(2))])


def test_quantize():
    x, scales = torch.tensor([[1.25, -900], [0.75, 2]]).npu(), torch.tensor([2.0, 0.5]).npu()
    assert torch_npu.npu_quantize(x, scales, None, torch.qint8, -1, False).tolist() == [[2, -128], [2, 1]]
    assert torch_npu.npu_quantize(x, scales, scales * 2, torch.quint8, 0).tolist() == [[5, 0], [2, 5]]


def test_tokens_go_to_their_experts_and_back():
    tokens, experts = torch.tensor([[10.0], [20], [30]]).npu(), torch.tensor([[2, 0], [1, 2], [0, 1]]).npu()
    permuted, places = torch_npu.npu_moe_token_permute(tokens, experts)
    assert (permuted.flatten().tolist(), places.tolist()) == ([10, 30, 20, 30, 10, 20], [4, 0, 2, 5, 1, 3])
    weights = torch.tensor([[1.0, 2], [0, 1], [0.5, 0]]).npu()
    assert torch_npu.npu_moe_token_unpermute(permuted, places, weights).flatten().tolist() == [30, 20, 15]


def test_routing():
    tokens, experts = torch.tensor([[10.0], [20], [30]]).npu(), torch.tensor([[2, 0], [1, 2], [0, 1]]).int().npu()

    def routed(**options):
        return [one.flatten().tolist() for one in torch_npu.npu_moe_init_routing_v2(tokens, experts, **options)]

    assert routed(expert_num=4)[:3] == [[10, 30, 20, 30, 10, 20], [4, 0, 2, 5, 1, 3], [2, 4, 6, 6]]
    some = {"active_expert_range": [1, 3], "expert_tokens_num_type": 1, "active_num": 4}
    assert routed(**some)[:3] == [[20, 30, 10, 20], [2, -1, 0, 3, -1, 1], [2, 2]]
    assert routed(row_idx_type=1, **some)[1] == [2, 5, 0, 3, -1, -1]
    rows, _, _, scales = routed(quant_mode=1, scale=torch.tensor([[-1.0], [2]]).npu(), **some)
    assert (rows, scales) == ([-127, -127, 127, 127], pytest.approx([20 / 127, 30 / 127, 20 / 127, 40 / 127]))


def test_grouped_matmul():
    x, weights = torch.tensor([[1.0], [2], [3]]).npu(), torch.tensor([[[10.0]], [[100]]]).npu()
    for groups, kind in (([1, 3], 0), (torch.tensor([1, 2]).npu(), 1)):
        (y,) = torch_npu.npu_grouped_matmul([x], [weights], group_list=groups, group_list_type=kind, split_item=2)
        assert y.flatten().tolist() == [10, 200, 300]
    (y,) = torch_npu.npu_grouped_matmul([x], [weights[0]], bias=[x[0]], output_dtype=torch.half)
    assert (y.dtype, y.flatten().tolist()) == (torch.half, [11, 21, 31])


@pytest.mark.parametrize(("bias", "expected"), [(torch.tensor([4]).int(), 30), (torch.tensor([4.0]), 26)])
def test_quant_matmul_adds_an_integer_bias_before_the_scales(bias, expected):
    left, right, four = torch.tensor([[1, 2]]).char(), torch.tensor([[3], [4]]).char(), torch.tensor([4.0])
    options = {"pertoken_scale": four.npu(), "bias": bias.npu(), "output_dtype": torch.half}
    assert torch_npu.npu_quant_matmul(left.npu(), right.npu(), four.npu() / 8, **options).item() == expected


@pytest.mark.parametrize("sparse_mode", [None, 0, 2, 3])
def test_attention(sparse_mode):
    query, key, value = torch.randn(2, 4, 5, 8), torch.randn(2, 2, 7, 8), torch.randn(2, 2, 7, 8)
    seen = torch.ones(5, 7, dtype=torch.bool).tril({None: 7, 0: 1, 2: 0, 3: 2}[sparse_mode])
    expected = torch.nn.functional.scaled_dot_product_attention(query, key, value, seen, scale=0.3, enable_gqa=True)
    options = {"num_heads": 4, "num_key_value_heads": 2, "scale": 0.3}
    if sparse_mode is not None:
        options |= {
            "sparse_mode": sparse_mode,
            "atten_mask": (~seen if sparse_mode == 0 else seen.new_ones(9, 9)).npu(),
        }
    by_tokens = [one.transpose(1, 2).flatten(2).npu() for one in (query, key, value, expected)]
    torch.testing.assert_close(torch_npu.npu_fused_infer_attention_score(*by_tokens[:3], **options)[0], by_tokens[3])


def test_what_is_missing_is_named():
    x = torch.ones(1, 1, 1).npu()
    with pytest.raises(NotImplementedError, match="does not take block_table"):
        torch_npu.npu_fused_infer_attention_score(x, x, x, block_table=x)
    with pytest.raises(AttributeError, match="tilepod's torch_npu has no 'npu_rms_norm'"):
        torch_npu.npu_rms_norm(x)


@pytest.mark.parametrize("wrong", [[1.01, 1000], [1, 1001], [math.nan, 1000], [1, math.inf], [1.0]])
def test_the_vendors_assertion(wrong):
    case, expected = testcase.TestCase(), torch.tensor([1.0, 1000])
    case.assertRtolEqual(torch.tensor([1.00005, 1000.05]).npu(), expected.numpy())
    with pytest.raises(AssertionError):
        case.assertRtolEqual(torch.tensor(wrong).npu(), expected)
