// Kernels that the tests run on NumPy's arrays. A comment `// @NAME` marks the lines that a bug's report has to name.
#pragma once

#include "arrays.hpp"

#include <pto/pto-inst.hpp>

using namespace pto;

#define KERNEL(kind, name, blocks)                                                                               \
  __global__ kind void name(Arrays arrays);                                                                      \
  static const bool has_##name = add_kernel(#name, [](Arrays all) { name<<<blocks, nullptr, nullptr>>>(all); }); \
  __global__ kind void name(Arrays arrays)

#define DRAIN() pipe_barrier(PIPE_ALL)

template <typename T, int kRows, int kCols, int kPitch = kCols>
using Matrix = GlobalTensor<T, Shape<1, 1, 1, kRows, kCols>, Stride<1, 1, 1, kPitch, 1>>;
template <typename T, int kRows, int kCols>
using Vec = Tile<TileType::Vec, T, kRows, kCols>;
template <typename T, int kRows, int kCols>
using Mat = Tile<TileType::Mat, T, kRows, kCols, BLayout::ColMajor, kRows, kCols, SLayout::RowMajor>;

template <typename TileData>
TileData placed_at(int offset) {
  TileData tile;
  TASSIGN(tile, offset);
  return tile;
}

template <typename TileData>
using MatrixOf = Matrix<typename TileData::DType, TileData::Rows, TileData::Cols>;

template <typename TileData>
TileData loaded(void* data, int offset) {
  auto tile = placed_at<TileData>(offset);
  TLOAD(tile, MatrixOf<TileData>(static_cast<typename TileData::DType*>(data)));
  DRAIN();
  return tile;
}

template <typename TileData>
void store(void* data, const TileData& tile) {
  DRAIN();
  TSTORE(MatrixOf<TileData>(static_cast<typename TileData::DType*>(data)), tile);
  DRAIN();
}

/// A Left or Right tile at offset 0.
template <typename Operand, typename Source>
Operand moved(const Source& source) {
  auto operand = placed_at<Operand>(0);
  TMOV(operand, source);
  DRAIN();
  return operand;
}

template <typename Operand>
Operand operand_from(void* data) {
  return moved<Operand>(loaded<Mat<typename Operand::DType, Operand::Rows, Operand::Cols>>(data, 0));
}
