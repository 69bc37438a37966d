// Where the elements of a matrix lie in memory: plain rows, plain columns or boxes.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tilepod::simd {

/// One direction of a matrix. Strides are in bytes.
struct Axis {
  static constexpr std::int64_t kUnboxed = std::int64_t{1} << 40;

  std::int64_t stride = 0;      // between neighbours in one box
  std::int64_t box = kUnboxed;  // elements in a box
  std::int64_t box_stride = 0;  // between boxes
  std::int64_t first = 0;       // index at which the view starts

  constexpr std::int64_t offset(std::int64_t index) const {
    if (box == kUnboxed) return (first + index) * stride;  // dividing would be most of a small instruction's time
    return (first + index) / box * box_stride + (first + index) % box * stride;
  }
};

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
