"""The device against the CPU."""

import copy
import random

import pytest
import torch
from launching import copy_rows

import torch_npu

F = torch.nn.functional
OPERATORS = {
    "add": lambda x, y: x + y,
    "scalar": lambda x, y: 2.5 * x - torch.tensor(3.0),
    "in place": lambda x, y: x.mul_(y).clamp_(-1, 1),
    "view in place": lambda x, y: (x[1:, ::2].add_(y[1:, ::2]), x)[1],
    "growing out": lambda x, y: torch.abs(x, out=x.new_empty(0)),
    "own operand": lambda x, y: torch.add(x, x, out=x),
    "product": lambda x, y: x @ y.T,
    "batched product": lambda x, y: torch.einsum("bi,bj->bij", x, y),
    "list": lambda x, y: torch.cat([x, y, x], 1),
    "list in place": lambda x, y: (torch._foreach_add_([x, y], 1), x, y)[1:],
    "two results": lambda x, y: tuple(x.sort(stable=True)),
    "mask": lambda x, y: x[y > 0],
    "host's indices": lambda x, y: x[torch.tensor([1, 0])],
    "put": lambda x, y: x.index_put_((y.argmax(0) % 2,), y[0], accumulate=True),
    "nonzero": lambda x, y: (x > 0).nonzero(),
    "conversion": lambda x, y: x.to(torch.float8_e4m3fn).view(torch.uint8),
    "softmax": lambda x, y: F.layer_norm(x.softmax(-1), x.shape[-1:]),
    "convolution": lambda x, y: F.conv1d(x[None], y[None, :, :2], padding=1),
    "attention": lambda x, y: F.scaled_dot_product_attention(x[None], y[None], y[None], is_causal=True),
    "inverse": lambda x, y: torch.linalg.inv(x @ x.T + torch.eye(len(x), device=x.device)),
    "conjugate": lambda x, y: torch.view_as_real(torch.complex(x, y).conj() * torch.complex(y, x)),
    "factory": lambda x, y: torch.tril_indices(4, 4, device=x.device) + torch.arange(10, device=x.device),
    "resize": lambda x, y: x.clone(memory_format=torch.contiguous_format).resize_(x.numel() * 9)[: x.numel()],
    "deep copy": lambda x, y: copy.deepcopy(x),
    "nothing": lambda x, y: x[:0] * 2,
}


@pytest.mark.parametrize("name", OPERATORS)
def test_an_operator_on_random_views(name):
    choose = random.Random(name)
    for _ in range(6):
        rows, cols, step = choose.randint(2, 9), choose.randint(2, 9), choose.randint(1, 3)
        wholes = torch.randn(2, 30, 30)
        is_turned = choose.random() < 0.5

        def result_on(whole, rows=rows, cols=cols, step=step, is_turned=is_turned):
            views = (whole.mT if is_turned else whole)[:, 1 : 1 + rows * step : step, 2 : 2 + cols]
            return OPERATORS[name](*views), whole

        actual, expected = result_on(wholes.to("npu:2")), result_on(wholes.clone())
        first = actual[0][0] if isinstance(actual[0], tuple) else actual[0]
        assert first.device == torch.device("npu:2")
        torch.testing.assert_close(actual, expected, check_device=False, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_products_of_16_bits_sum_in_float(dtype):
    a, b = torch.randn(33, 700, dtype=dtype), torch.randn(700, 9, dtype=dtype)
    expected = (a.float() @ b.float()).to(dtype)
    assert torch.equal((a.npu() @ b.npu()).cpu(), expected)
    assert torch.equal(torch.mm(a.npu(), b.npu(), out=a.npu().new_empty(0)).cpu(), expected)
    with pytest.raises(RuntimeError, match="dtype"):
        a.npu() @ b.npu().float()


def test_results_are_contiguous_as_on_the_chip():
    turned = torch.randn(3, 5).T.npu()
    assert turned.stride() == (1, 5)
    assert {one.stride() for one in (torch.empty_like(turned), turned.clone(), turned * 2)} == {(3, 1)}


@pytest.mark.parametrize("other", ["cpu", "npu:1"])
def test_devices_do_not_mix(other):
    with pytest.raises(RuntimeError, match="same device"):
        torch.ones(3, device="npu") + torch.ones(3, device=other)


def test_training_matches():
    torch.manual_seed(1)
    models = [torch.nn.Sequential(torch.nn.Linear(8, 16), torch.nn.GELU(), torch.nn.Linear(16, 2))]
    models.append(copy.deepcopy(models[0]).npu())
    batch = torch.randn(5, 8)
    for model, x in zip(models, (batch, batch.npu()), strict=True):
        optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
        model(x).square().sum().backward()
        optimizer.step()
    torch.testing.assert_close(*(model.state_dict() for model in models), check_device=False)


def test_saving_and_loading():
    x = torch.randn(4, device="npu:1")
    torch.save(x, "x.pt")
    torch.testing.assert_close(torch.load("x.pt"), x)
    torch.testing.assert_close(torch.load("x.pt", map_location="cpu"), x.cpu())


def test_random_numbers_are_the_devices_own():
    def draw(device, **options):
        return torch.rand(8, device=device, **options).cpu()

    torch.manual_seed(5)
    first, on_cpu = draw("npu"), draw("cpu")
    torch.manual_seed(5)
    assert torch.equal(draw("cpu"), on_cpu)
    assert torch.equal(draw("npu"), first)
    assert not torch.equal(first, on_cpu)
    assert torch.equal(draw("npu", generator=torch.Generator("npu").manual_seed(5)), first)
    with pytest.raises(RuntimeError, match="'npu' device type for generator"):
        draw("npu", generator=torch.Generator())


def test_devices():
    assert (torch.npu.is_available(), torch.npu.device_count()) == (True, 8)
    properties = torch.npu.get_device_properties("npu")
    assert (properties.name, properties.cube_core_num, properties.vector_core_num) == ("Ascend910B1", 24, 48)
    torch.npu.set_device("npu:3")
    with torch.npu.device(5), torch.device("npu"):
        assert torch.ones(1).device.index == 5
    assert (torch.npu.current_device(), torch.ones(1).npu().device.index, torch.ones(1).npu().is_npu) == (3, 3, True)
    for use in lambda: torch.npu.set_device(8), lambda: torch.ones(1, device="npu:8"):
        with pytest.raises(RuntimeError, match="there is no npu:8; the pod has devices 0 to 7"):
            use()


def test_memory():
    torch.npu.set_device(6)
    free = torch.npu.mem_get_info()[0]
    x = torch.empty(1000, dtype=torch.uint8, device="npu")
    assert (torch.npu.memory_allocated(), torch.npu.mem_get_info()[0]) == (1000, free - 1000)
    del x
    torch.npu.empty_cache()
    assert (torch.npu.memory_allocated(), torch.npu.mem_get_info()[0]) == (0, free)
    with pytest.raises(torch.OutOfMemoryError, match="1099511627776 bytes"):
        torch.empty(1 << 40, dtype=torch.uint8, device="npu")


def test_pinned_memory():
    x = torch.arange(6.0)
    assert (x.is_pinned(), x.pin_memory()[2:].is_pinned()) == (False, True)
    assert torch.equal(x.pin_memory().npu(non_blocking=True).to("cpu", non_blocking=True), x)


@pytest.mark.parametrize(("dtype", "width"), [(torch.float16, 16), (torch.int8, 32), (torch.float32, 16)])
def test_nz_is_what_a_kernel_sees(dtype, width):
    plain = torch.randint(1, 100, (2, 20, 40)).to(dtype)
    cast = torch_npu.npu_format_cast(plain.npu(), 29)
    expected = torch.zeros(2, -(-40 // width), 32, width, dtype=dtype)
    for col in range(40):
        expected[:, col // width, :20, col % width] = plain[..., col]
    seen = torch.empty(expected.nbytes // 256, 64, device="npu")
    copy_rows(seen, cast)
    assert torch.equal(seen.cpu().view(dtype).flatten(), expected.flatten())


def test_nz_keeps_its_values():
    plain = torch.randn(20, 40).half()
    cast = torch_npu.npu_format_cast(plain.npu(), torch_npu.Format.FRACTAL_NZ)
    cast[3, 17:].zero_()
    plain[3, 17:] = 0
    results = cast, cast.clone(), cast + 0, torch_npu.npu_format_cast(cast, 2)
    assert [torch_npu.get_npu_format(one) for one in results] == [29, 29, 2, 2]
    assert all(torch.equal(one.cpu(), plain) for one in results)
    assert torch_npu.get_npu_format(torch_npu.npu_format_cast_(results[2], 29)) == 29
    with pytest.raises(NotImplementedError, match="but not 32"):
        torch_npu.npu_format_cast(cast, 32)


def test_nz_can_be_turned_off(monkeypatch, capfd):
    monkeypatch.setattr(torch.npu.config, "allow_internal_format", False)
    assert torch_npu.get_npu_format(torch_npu.npu_format_cast(torch.ones(4, 4).npu(), 29)) == 2
    assert "stays in ND" in capfd.readouterr().err
