// The transfers by which the library's GEMM reaches its matrices.
#pragma once

#include "timing/op.hpp"
#include "tune/problem.hpp"

namespace tilepod::tune {

struct Matrix {
  std::uint32_t buffer;
  MatrixLayout layout;
  std::int64_t pitch;  // as in ops::internal::Operand
  std::int64_t element_bytes;

  static Matrix packed(std::uint32_t buffer, MatrixLayout layout, std::int64_t rows, std::int64_t cols,
                       std::int64_t element_bytes) {
    const std::int64_t down = layout == MatrixLayout::Nz ? ops::round_up(rows, 16) : rows;
    return {buffer, layout, layout == MatrixLayout::RowMajor ? cols : down, element_bytes};
  }
  std::int64_t padded_pitch() const {
    return layout == MatrixLayout::Nz ? pitch : ops::round_up(pitch, 512 / element_bytes);
  }

  timing::Op transfer(timing::OpKind kind, timing::Lane lane, ops::Range rows, ops::Range cols) const {
    const auto narrow = [](std::int64_t value) {
      return static_cast<std::uint32_t>(std::min<std::int64_t>(value, UINT32_MAX));
    };
    const auto strided = [&](std::int64_t offset, std::int64_t row_bytes, std::int64_t count,
                             std::int64_t pitch_bytes) {
      return timing::Op{.kind = kind,
                        .lane = lane,
                        .amount = static_cast<std::uint64_t>(offset),
                        .buffer = buffer,
                        .row_bytes = narrow(row_bytes),
                        .rows = narrow(count),
                        .pitch = narrow(pitch_bytes)};
    };
    if (layout == MatrixLayout::Nz) {
      return strided(cols.first * pitch * element_bytes + rows.first * 32, ops::round_up(rows.count, 16) * 32,
                     ops::ceil_div(cols.count * element_bytes, 32), pitch * 32);
    }
    if (layout == MatrixLayout::ColumnMajor) std::swap(rows, cols);
    return strided((rows.first * pitch + cols.first) * element_bytes, cols.count * element_bytes, rows.count,
                   pitch * element_bytes);
  }
};

}  // namespace tilepod::tune
