// Where the elements of a matrix lie in memory: plain rows, plain columns or fractals.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tilepod/isa/operand.hpp"

namespace tilepod::simd {

using isa::Axis;

struct MatrixView {
  std::byte* data = nullptr;
  Axis rows;
  Axis cols;

  constexpr std::byte* at(std::int64_t row, std::int64_t col) const {
    return data + rows.offset(row) + cols.offset(col);
  }
  /// Whether it has no fractals, and the elements of a row are neighbours.
  constexpr bool has_plain_rows(std::int64_t element_bytes) const {
    return rows.fractal == Axis::kNoFractals && cols.fractal == Axis::kNoFractals && cols.stride == element_bytes;
  }
  /// `at(0, 0)`, for a view without fractals.
  constexpr std::byte* plain_start() const { return data + rows.first * rows.stride + cols.first * cols.stride; }
  constexpr MatrixView transposed() const { return {data, cols, rows}; }
  constexpr MatrixView from(std::int64_t row, std::int64_t col) const {
    MatrixView moved = *this;
    moved.rows.first += row;
    moved.cols.first += col;
    return moved;
  }
};

}  // namespace tilepod::simd
