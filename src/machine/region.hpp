// A rectangle of elements in a core's buffer or in global memory: an operand that has been checked.
#pragma once

#include <algorithm>

#include "fabric/buffer.hpp"
#include "simd/matrix_view.hpp"
#include "tilepod/isa/registers.hpp"

namespace tilepod::machine {

struct Region {
  simd::MatrixView view;
  std::int64_t rows;
  std::int64_t cols;
  ElementType element;
  isa::Space space;
  const fabric::Buffer* buffer = nullptr;  // for global memory that tilepod allocated
  std::int8_t core = isa::kOwnCore;

  /// Row-major, with the extents of `shape`.
  static Region packed(std::byte* data, const Region& shape, ElementType element) {
    const std::int64_t size = bytes_of(element);
    return {{data, {shape.cols * size}, {size}}, shape.rows, shape.cols, element, isa::Space::Global};
  }

  bool is_remote() const { return fabric::is_remote(buffer); }
  bool is_empty() const { return rows <= 0 || cols <= 0; }
  std::size_t bytes() const { return is_empty() ? 0 : rows * cols * size_of(element); }
  Region part(std::int64_t row, std::int64_t col, std::int64_t part_rows, std::int64_t part_cols) const {
    return {view.from(row, col), part_rows, part_cols, element, space, buffer, core};
  }
  Region transposed() const { return {view.transposed(), cols, rows, element, space, buffer, core}; }
  bool has_plain_rows() const { return view.has_plain_rows(bytes_of(element)); }

  bool is_one_run() const { return has_plain_rows() && (rows == 1 || view.rows.stride == cols * view.cols.stride); }

  struct Span {
    std::byte* begin;
    std::byte* end;

    bool overlaps(const Span& other) const { return begin < other.end && other.begin < end; }
  };
  /// From the lowest byte to the highest.
  Span span() const {
    if (has_plain_rows() && view.rows.stride >= 0) {
      std::byte* const first = view.plain_start();
      return {first, first + (rows - 1) * view.rows.stride + cols * view.cols.stride};
    }
    const std::int64_t top = view.rows.offset(0), bottom = view.rows.offset(rows - 1);
    const std::int64_t left = view.cols.offset(0), right = view.cols.offset(cols - 1);
    return {view.data + std::min(top, bottom) + std::min(left, right),
            view.data + std::max(top, bottom) + std::max(left, right) + size_of(element)};
  }

  bool overlaps(const Region& other) const { return !is_empty() && !other.is_empty() && span().overlaps(other.span()); }
};

/// Cuts `global` into matrices with plain rows, and calls `visit` with each and with the same part of `other`.
template <typename Visit>
void for_each_plain_part(const Region& global, const Region& other, Visit visit) {
  const simd::MatrixView& view = global.view;
  if (view.cols.fractal == simd::Axis::kNoFractals) {
    return global.has_plain_rows() ? visit(global, other) : visit(global.transposed(), other.transposed());
  }
  for (std::int64_t col = 0; col < global.cols; col += view.cols.fractal) {
    for (std::int64_t row = 0; row < global.rows; row += view.rows.fractal) {
      Region fractal = global.part(row, col, std::min(view.rows.fractal, global.rows - row),
                                   std::min(view.cols.fractal, global.cols - col));
      fractal.view = {fractal.view.at(0, 0), {view.rows.stride}, {view.cols.stride}};
      visit(fractal, other.part(row, col, fractal.rows, fractal.cols));
    }
  }
}

}  // namespace tilepod::machine
