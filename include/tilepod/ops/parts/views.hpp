// Short names for the tiles and tensors whose extents are known only at run time.
#pragma once

#include <pto/pto-inst.hpp>

namespace tilepod::ops {

template <typename T, int kRows, int kCols>
using VecTile = pto::Tile<pto::TileType::Vec, T, kRows, kCols, pto::BLayout::RowMajor, pto::DYNAMIC, pto::DYNAMIC>;

using MatrixShape = pto::Shape<1, 1, 1, pto::DYNAMIC, pto::DYNAMIC>;

template <typename T>
using Rows = pto::GlobalTensor<T, MatrixShape, pto::Stride<1, 1, 1, pto::DYNAMIC, 1>>;

/// `pitch` is the distance between rows, in elements.
template <typename T>
AICORE inline Rows<T> rows_at(__gm__ T* first, int64_t rows, int64_t cols, int64_t pitch) {
  return Rows<T>(first, MatrixShape(rows, cols), typename Rows<T>::Stride(pitch));
}

template <typename T>
AICORE inline Rows<T> row_at(__gm__ T* first, int64_t count) {
  return rows_at(first, 1, count, count);
}

}  // namespace tilepod::ops
