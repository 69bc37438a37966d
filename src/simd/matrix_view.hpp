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
  constexpr MatrixView transposed() const { return {data, cols, rows}; }
  constexpr MatrixView from(std::int64_t row, std::int64_t col) const {
    MatrixView moved = *this;
    moved.rows.first += row;
    moved.cols.first += col;
    return moved;
  }
};

}  // namespace tilepod::simd
