"""For gdb: tiles and tensors as matrices, 16-bit floats as numbers, kernels' frames, and $rank() and $block()."""

import itertools
import re
import struct
from collections.abc import Callable, Iterator
from typing import Any

import gdb
from gdb.FrameDecorator import FrameDecorator

SPAN_PER_BUFFER = 1 << 20
TILE_TYPES = ["Vec", "Mat", "Left", "Right", "Acc", "Bias", "Scaling", "ScaleLeft", "ScaleRight"]
# The buffer behind each TPosition that has one, by TILE_TYPES.
BUFFER_OF_POSITION = {1: 1, 2: 2, 3: 1, 4: 3, 5: 1, 6: 5, 7: 4, 9: 0, 10: 0, 11: 0, 12: 1, 13: 1, 14: 6, 15: 6}
NZ_LAYOUT = 2
FRACTAL_ROWS = 16
SHOWN_EDGE = 8


def read(layout: str, address: int) -> tuple[int, ...]:
    return struct.unpack(layout, gdb.selected_inferior().read_memory(address, struct.calcsize(layout)))


def running_block() -> tuple[int, ...]:
    """The rank, the block, the core, and where its buffers' and deferred loads' addresses are. -1 outside a kernel."""
    record = int(gdb.parse_and_eval("*(unsigned long*)&tilepod_running_block"))
    return read("5q", record) if record else (-1,) * 5


class BlockFunction(gdb.Function):
    """Of the running block, or -1 outside kernels: $rank(), $block() or $core() (0 is the cube, then 1 and 2)."""

    def __init__(self, name: str, index: int) -> None:
        super().__init__(name)
        self.index = index

    def invoke(self) -> int:
        return running_block()[self.index]


def in_buffer(buffer: int, address: int) -> int:
    """As on the chip, only the low half of an address counts."""
    *_, holder_of_buffers, holder_of_sources = running_block()
    if holder_of_buffers < 0:
        raise gdb.MemoryError("no block runs on this thread")
    offset = buffer * SPAN_PER_BUFFER + address % SPAN_PER_BUFFER
    (sources,) = read("Q", holder_of_sources)
    # A fractal of L1, L0A or L0B may still lie in global memory.
    if sources and 1 <= buffer <= 3:
        fractal, in_fractal = divmod(offset - SPAN_PER_BUFFER, 32 * FRACTAL_ROWS)
        block, byte = divmod(in_fractal, 32)
        first, pitch, turned = read("Qii", sources + 16 * fractal)
        if first:
            return first + (byte // turned * pitch + block * turned if turned else block * pitch + byte)
    return read("Q", holder_of_buffers)[0] + offset


def name_of(of: gdb.Type) -> str:
    name = str(of.strip_typedefs().unqualified())
    if not name.startswith("tilepod::SmallFloat<"):
        return name
    return "half" if "HalfFormat" in name else "bfloat16_t"


def number_text(value: gdb.Value) -> str:
    name = name_of(value.type)
    if name == "half":
        return f"{struct.unpack('e', struct.pack('H', int(value['bits'])))[0]:.5g}"
    if name == "bfloat16_t":
        return f"{struct.unpack('f', struct.pack('I', int(value['bits']) << 16))[0]:.4g}"
    if value.type.strip_typedefs().code == gdb.TYPE_CODE_FLT:
        return f"{float(value):g}"
    return f"{int(value['bits']):#04x}" if name.startswith("tilepod::") else str(int(value))


def shown(count: int, most: int | None) -> list[int | None]:
    return [*range(count)] if most is None or count <= most else [*range(most - 1), None, count - 1]


def matrix_text(title: str, element: gdb.Type, rows: int, cols: int, address_of: Callable[[int, int], int]) -> str:
    """It shows the corners, or more after `set print elements`."""
    limit = gdb.parameter("print elements")
    most_rows = most_cols = None
    if limit is not None and rows * cols > limit:
        most_cols = max(SHOWN_EDGE, int(limit**0.5))
        most_rows = max(2, limit // min(cols, most_cols))

    def cell(row: int | None, col: int | None) -> str:
        if row is None or col is None:
            return "..."
        return number_text(gdb.Value(address_of(row, col)).cast(element.pointer()).dereference())

    title = f"{title} of {rows}x{cols} {name_of(element)}"
    try:
        cells = [[cell(row, col) for col in shown(cols, most_cols)] for row in shown(rows, most_rows)]
    except gdb.MemoryError:
        return f"{title}, which cannot be read"
    width = max((len(text) for row in cells for text in row), default=0)
    return title + "".join("\n  " + " ".join(text.rjust(width) for text in row) for row in cells)


def tile_text(tile: gdb.Value, of: gdb.Type) -> str:
    element = of.template_argument(1)
    buffer, rows, cols, order, _, _, inner_order, fractal_bytes = (
        int(of.template_argument(index)) for index in (0, *range(2, 9))
    )
    depth = FRACTAL_ROWS if fractal_bytes == 1024 else fractal_bytes // FRACTAL_ROWS // element.sizeof
    inner_rows, inner_cols = [(1, 1), (FRACTAL_ROWS, depth), (depth, FRACTAL_ROWS)][inner_order]

    def address_of(row: int, col: int) -> int:
        (down, in_row), (across, in_col) = divmod(row, inner_rows), divmod(col, inner_cols)
        inner = in_row * inner_cols + in_col if inner_order == 1 else in_col * inner_rows + in_row
        if rows == 1:
            index = col
        elif order == 0:
            index = down * inner_rows * cols + across * inner_rows * inner_cols + inner
        else:
            index = across * inner_cols * rows + down * inner_rows * inner_cols + inner
        return in_buffer(buffer, int(tile["data_"]) + index * element.sizeof)

    # A tile that is not constructed yet holds anything.
    valid = (
        max(0, min(int(tile[name]), most)) for name, most in [("RowMaskInternal", rows), ("ColMaskInternal", cols)]
    )
    return matrix_text(f"{TILE_TYPES[buffer]} tile", element, next(valid), next(valid), address_of)


def global_tensor_text(tensor: gdb.Value, of: gdb.Type) -> str:
    element = of.template_argument(0)
    sizes, strides = ([int(tensor[f"{part}_"][part][axis]) for axis in range(5)] for part in ("shape", "stride"))
    if not all(0 <= size < 1 << 40 for size in sizes):
        return "GlobalTensor, which is not constructed yet"
    row_axes, col_axes = ([0, 2, 3], [1, 4]) if int(of.template_argument(3)) == NZ_LAYOUT else ([0, 1, 2, 3], [4])

    def count(axes: list[int]) -> int:
        return sizes[axes[0]] * count(axes[1:]) if axes else 1

    def offset(index: int, axes: list[int]) -> int:
        return index % sizes[axes[-1]] * strides[axes[-1]] + offset(index // sizes[axes[-1]], axes[:-1]) if axes else 0

    def address_of(row: int, col: int) -> int:
        return int(int(tensor["data_"]) + (offset(row, row_axes) + offset(col, col_axes)) * element.sizeof) % (1 << 64)

    return matrix_text("GlobalTensor", element, count(row_axes), count(col_axes), address_of)


def flat_text(title: str, element: gdb.Type, count: int, address_of: Callable[[int], int]) -> str:
    """Ascend C's tensors have no shape, so a row is 32 bytes."""
    cols = 32 // element.sizeof
    rows, cols = (count // cols, cols) if count % cols == 0 else (1, count)
    return matrix_text(title, element, rows, cols, lambda row, col: address_of((row * cols + col) * element.sizeof))


def element_of_ascend_c(of: gdb.Type) -> gdb.Type:
    element = of.template_argument(0).strip_typedefs()
    return element.template_argument(0) if str(element).startswith("AscendC::TensorTrait<") else element


def local_tensor_text(tensor: gdb.Value, of: gdb.Type) -> str:
    element, place = element_of_ascend_c(of), tensor["address_"]
    buffer = BUFFER_OF_POSITION.get(int(place["logicPos"]))
    if buffer is None:
        return "LocalTensor without a buffer"
    count = min(int(place["dataLen"]), SPAN_PER_BUFFER) // element.sizeof
    return flat_text("LocalTensor", element, count, lambda at: in_buffer(buffer or 0, int(place["bufferAddr"]) + at))


def ascend_c_global_text(tensor: gdb.Value, of: gdb.Type) -> str:
    element, size = element_of_ascend_c(of), int(tensor["bufferSize_"])
    title = "GlobalTensor" if size else "GlobalTensor without a size; its start"
    count = min(size, 1 << 40) or 32 // element.sizeof
    return flat_text(title, element, count, lambda at: int(tensor["address_"]) + at)


TEXTS: dict[str, Callable[[gdb.Value, gdb.Type], str]] = {
    "tilepod::SmallFloat": lambda value, _: number_text(value),
    "pto::Tile": tile_text,
    "pto::GlobalTensor": global_tensor_text,
    "AscendC::LocalTensor": local_tensor_text,
    "AscendC::GlobalTensor": ascend_c_global_text,
}


class Printer:
    def __init__(self, text: Callable[[], str]) -> None:
        self.to_string = text


def printer_of(value: gdb.Value) -> Printer | None:
    if value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
        value = value.referenced_value()
    of = value.type.strip_typedefs().unqualified()
    text = TEXTS.get(re.split(r"[<\[]", of.tag or "")[0])
    if text is None or value.is_optimized_out:
        return None
    return Printer(lambda: text(value, of) if text else "")


class KernelFrame(FrameDecorator):
    def __init__(self, frame: Any, name: str) -> None:
        super().__init__(frame)
        self.name = name

    def function(self) -> str:
        return self.name


class KernelFrames:
    """A block's stack ends with its kernel, under the name that its author gave it."""

    name = "tilepod"
    priority = 100
    enabled = True

    def filter(self, frames: Iterator[Any]) -> Iterator[Any]:
        for frame, outer in itertools.pairwise(itertools.chain(frames, [None])):
            rank, block, core, *_ = running_block() if calls_kernel(outer) else (-1,) * 3
            if block < 0:
                yield frame
                continue
            name = re.sub(r"\(.*", "", str(frame.inferior_frame().name()).replace("(anonymous namespace)::", ""))
            kind = "cube" if core == 0 else f"vector {core - 1}"
            yield KernelFrame(frame, f"{name.removeprefix('__kernel::')} [rank {rank}, block {block}, {kind}]")
            return


def calls_kernel(outer: Any) -> bool:
    closure = outer and outer.inferior_frame()
    caller = closure and closure.older()
    name = str(caller and caller.name())
    return "operator()" in str(closure and closure.name()) and (name == "run" or "KernelRegistration<" in name)


if KernelFrames.name not in gdb.frame_filters:
    gdb.frame_filters[KernelFrames.name] = KernelFrames()
    gdb.pretty_printers.append(printer_of)
    for index, fact in enumerate(["rank", "block", "core"]):
        BlockFunction(fact, index)
