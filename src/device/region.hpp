// A rectangle of elements in a tile buffer or in global memory, checked against its bounds.
#pragma once

#include "events/event.hpp"
#include "fabric/buffer.hpp"
#include "simd/matrix_view.hpp"

namespace tilepod::device {

class Core;

struct Region {
  simd::MatrixView view;
  std::int64_t rows;
  std::int64_t cols;
  ElementType element;
  entry::Space space;
  const fabric::Buffer* buffer = nullptr;  // for global memory that tilepod allocated

  /// Row-major, with the extents of `shape`.
  static Region packed(std::byte* data, const Region& shape, ElementType element) {
    const auto size = static_cast<std::int64_t>(size_of(element));
    return {{data, {shape.cols * size}, {size}}, shape.rows, shape.cols, element, entry::Space::Global};
  }

  bool is_remote() const { return fabric::is_remote(buffer); }
  bool is_empty() const { return rows <= 0 || cols <= 0; }
  std::size_t bytes() const { return is_empty() ? 0 : rows * cols * size_of(element); }
  Region part(std::int64_t row, std::int64_t col, std::int64_t part_rows, std::int64_t part_cols) const {
    return {view.from(row, col), part_rows, part_cols, element, space, buffer};
  }
  Region transposed() const { return {view.transposed(), cols, rows, element, space, buffer}; }
  bool has_plain_rows() const {
    return view.rows.box == simd::Axis::kUnboxed && view.cols.box == simd::Axis::kUnboxed &&
           view.cols.stride == static_cast<std::int64_t>(size_of(element));
  }

  struct Span {
    std::byte* begin;
    std::byte* end;

    bool overlaps(const Span& other) const { return begin < other.end && other.begin < end; }
  };
  /// From the lowest byte to the highest.
  Span span() const;
};

/// Cuts `global` into matrices with plain rows, and calls `visit` with each and with the same part of `other`.
template <typename Visit>
void for_each_plain_part(const Region& global, const Region& other, Visit visit) {
  const simd::MatrixView& view = global.view;
  if (view.cols.box == simd::Axis::kUnboxed) {
    return global.has_plain_rows() ? visit(global, other) : visit(global.transposed(), other.transposed());
  }
  for (std::int64_t col = 0; col < global.cols; col += view.cols.box) {
    for (std::int64_t row = 0; row < global.rows; row += view.rows.box) {
      Region box =
          global.part(row, col, std::min(view.rows.box, global.rows - row), std::min(view.cols.box, global.cols - col));
      box.view = {box.view.at(0, 0), {view.rows.stride}, {view.cols.stride}};
      visit(box, other.part(row, col, box.rows, box.cols));
    }
  }
}

/// Under --no-data, all but small regions are left as they are. Small ones may hold what steers a kernel.
void skip_data();
bool is_skipped(const Region& region);

void report_access(Core& core, events::Use use, const Region& region, std::uint64_t digest = 0);

/// These take regions of one shape, which may overlap. A copy moves bits, whatever the types.
void copy_region(const Region& dst, const Region& src);
void convert_region(const Region& dst, const Region& src, bool relu = false);
/// Adds atomically to global memory, converting first if the source is an accumulator of another type.
void add_to_region(const Region& dst, const Region& src, bool relu = false);

}  // namespace tilepod::device
