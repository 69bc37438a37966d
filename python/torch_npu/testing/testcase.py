"""The base of the vendor's unit tests."""

import unittest
from typing import Any

import torch


def run_tests() -> None:
    unittest.main()


class TestCase(unittest.TestCase):
    def assertRtolEqual(self, x: Any, y: Any, prec: float = 1e-4, prec16: float = 1e-3, message: str = "") -> None:
        """Floats may be off by the precision, absolutely or relatively. Other types must be equal."""
        if isinstance(x, list | tuple):
            for one, other in zip(x, y, strict=True):
                self.assertRtolEqual(one, other, prec, prec16, message)
            return
        actual, expected = (torch.as_tensor(value).detach().cpu() for value in (x, y))
        self.assertEqual((actual.shape, actual.dtype), (expected.shape, expected.dtype), message)
        if actual.is_floating_point():
            precision = prec16 if actual.element_size() == 2 else prec
            actual, expected = actual.double(), expected.double()
            allowed = precision * torch.maximum(actual.abs(), expected.abs()).clamp(1, torch.finfo(torch.float).max)
            is_close = ((actual - expected).abs() <= allowed) | (actual == expected) | actual.isnan() & expected.isnan()
        else:
            is_close = actual == expected
        if not is_close.all():
            first = tuple((~is_close).nonzero()[0].tolist())
            self.fail(
                f"{int((~is_close).sum())} of {is_close.numel()} values differ, first at {first}: "
                f"{actual[first].item()} and {expected[first].item()}. {message}"
            )

    def assertEqual(self, first: Any, second: Any, msg: Any = None) -> None:
        if isinstance(first, torch.Tensor) or isinstance(second, torch.Tensor):
            actual, expected = (torch.as_tensor(value).cpu() for value in (first, second))
            torch.testing.assert_close(actual, expected, check_dtype=False, msg=msg)
        else:
            super().assertEqual(first, second, msg)
