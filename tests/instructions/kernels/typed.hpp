// Turns the tests' plain descriptions into the types of the PTO interface.
#pragma once

#include <pto/pto-inst.hpp>

#include "launches.hpp"

using namespace pto;

template <typename T, Layout kLayout = Layout::ND>
using Tensor = GlobalTensor<T, Shape<>, Stride<>, kLayout>;

template <typename T, int kRows, int kCols, Layout kLayout = Layout::ND>
using Matrix = GlobalTensor<T, TileShape2D<T, kRows, kCols, kLayout>, BaseShape2D<T, kRows, kCols, kLayout>, kLayout>;

template <typename T>
using VecTile = Tile<TileType::Vec, T, kTileRows, kTileCols, BLayout::RowMajor, DYNAMIC, DYNAMIC>;

template <typename T, Layout kLayout = Layout::ND>
__attribute__((noinline)) AICORE Tensor<T, kLayout> tensor_of(const View& view) {
  const int64_t* n = view.shape;
  const int64_t* s = view.stride;
  return {static_cast<T*>(view.data), {n[0], n[1], n[2], n[3], n[4]}, {s[0], s[1], s[2], s[3], s[4]}};
}

/// Copies between global memory and UB as plain bytes, with every pipe drained before and after.
__attribute__((noinline)) AICORE inline void copy_ub_bytes(void* global, uint64_t offset, int bytes, bool into_ub) {
  Tile<TileType::Vec, uint8_t, 1, 1 << 14, BLayout::RowMajor, 1, DYNAMIC> tile(bytes);
  const Matrix<uint8_t, 1, DYNAMIC> tensor(static_cast<uint8_t*>(global), {1, bytes}, {1, bytes});
  TASSIGN(tile, offset);
  pipe_barrier(PIPE_ALL);
  into_ub ? TLOAD(tile, tensor) : TSTORE(tensor, tile);
  pipe_barrier(PIPE_ALL);
}

/// Calls `use` with a value of the one of `Types` that `type` names.
template <typename... Types, typename Use>
void with_one_of(ElementType type, Use use) {
  if (!((type == tilepod::element_of<Types>() && (use(Types{}), true)) || ...)) __builtin_abort();
}

template <typename Use>
void with_type(ElementType type, Use use) {
  with_one_of<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t, half, bfloat16_t, float>(type,
                                                                                                                 use);
}
