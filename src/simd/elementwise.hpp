// Elementwise arithmetic. Integers wrap; half and bfloat16 round to nearest even after each operation.
#pragma once

#include "tilepod/entry/element.hpp"

namespace tilepod::simd {

enum class BinaryOp : std::uint8_t { Add, Max, Min };

/// A rectangle of elements whose rows are contiguous. Pitches are in bytes; an input with pitch 0 repeats one row.
struct Extent {
  std::size_t rows;
  std::size_t cols;
};
struct Output {
  void* data;
  std::ptrdiff_t pitch;
};
struct Input {
  const void* data;
  std::ptrdiff_t pitch;
  bool one_per_row = false;  // the row's first element stands for all of it; with pitch 0, a scalar
};

/// dst = a op b, touching no byte outside the rectangles. `dst` may equal an input.
void binary(BinaryOp op, ElementType type, Extent extent, Output dst, Input a, Input b);

}  // namespace tilepod::simd
