// Kernels that load, move and store Vec tiles.
#include "typed.hpp"

namespace {

template <typename T, Layout kLayout, PadValue kPad = PadValue::Null>
__global__ AICORE void round_trip(RoundTrip trip) {
  using TileData =
      Tile<TileType::Vec, T, kTileRows, kTileCols, kLayout == Layout::ND ? BLayout::RowMajor : BLayout::ColMajor,
           DYNAMIC, DYNAMIC, kLayout == Layout::NZ ? SLayout::RowMajor : SLayout::NoneBox, 512, kPad>;
  TileData tile(trip.valid.rows, trip.valid.cols);
  TASSIGN(tile, trip.offset);
  if (trip.image != nullptr) copy_ub_bytes(trip.image, trip.offset, TileData::Numel * sizeof(T), true);
  TLOAD(tile, tensor_of<T, kLayout>(trip.src));
  pipe_barrier(PIPE_ALL);
  auto dst = tensor_of<T, kLayout>(trip.dst);
  if constexpr (tilepod::kHasAtomicAdd<T>) {
    if (trip.atomic_add) TSTORE<TileData, decltype(dst), AtomicType::AtomicAdd>(dst, tile);
  }
  if (!trip.atomic_add) TSTORE(dst, tile);
  if (trip.image != nullptr) copy_ub_bytes(trip.image, trip.offset, TileData::Numel * sizeof(T), false);
}

__global__ AICORE void vec_move(int16_t* dst, int16_t* src, Extents window, bool extracts, Extents corner) {
  constexpr int kBytes = kTileRows * kTileCols * sizeof(int16_t);
  VecTile<int16_t> from(kTileRows, kTileCols);
  VecTile<int16_t> to(window.rows, window.cols);
  TASSIGN<0>(from);
  TASSIGN<kBytes>(to);
  copy_ub_bytes(src, 0, kBytes, true);
  copy_ub_bytes(dst, kBytes, kBytes, true);
  if (extracts) TEXTRACT(to, from, corner.rows, corner.cols);
  if (!extracts) TMOV(to, from);
  copy_ub_bytes(dst, kBytes, kBytes, false);
}

__global__ AICORE void overlay(int32_t* words, int32_t* old_value, int offset) {
  Tile<TileType::Vec, int32_t, 1, 64> whole;
  Tile<TileType::Vec, int32_t, 1, 16> part;
  TASSIGN(whole, 0);
  if (offset >= 0) TASSIGN(part, offset);
  Matrix<int32_t, 1, 64> tensor;
  TASSIGN(tensor, words);
  TLOAD(whole, tensor);
  pipe_barrier(PIPE_ALL);
  *old_value = part.GetValue(8);
  part.SetValue(8, -1);
  pipe_barrier(PIPE_ALL);
  TSTORE(tensor, whole);
}

__global__ AICORE void column_store(float* dst, float* src) {
  Tile<TileType::Vec, float, 16, 1, BLayout::ColMajor> column;
  TASSIGN(column, 0);
  TLOAD(column, Matrix<float, 16, 1, Layout::DN>(src));
  pipe_barrier(PIPE_ALL);
  TSTORE(Matrix<float, 16, 1>(dst), column);
}

template <PadValue kPad>
void launch_padded(const RoundTrip& trip) {
  with_one_of<int8_t, uint16_t, half, float>(
      trip.type, [&](auto value) { round_trip<decltype(value), Layout::ND, kPad><<<1, nullptr, nullptr>>>(trip); });
}

}  // namespace

void launch_round_trip(const RoundTrip& trip) {
  if (trip.pad == Pad::Zero) return launch_padded<PadValue::Zero>(trip);
  if (trip.pad == Pad::Max) return launch_padded<PadValue::Max>(trip);
  if (trip.pad == Pad::Min) return launch_padded<PadValue::Min>(trip);
  if (trip.pad == Pad::MinusTwo) return launch_padded<PadValueCustom(-2)>(trip);
  with_type(trip.type, [&](auto value) {
    using T = decltype(value);
    if (trip.order == Order::ND) round_trip<T, Layout::ND><<<1, nullptr, nullptr>>>(trip);
    if (trip.order == Order::DN) round_trip<T, Layout::DN><<<1, nullptr, nullptr>>>(trip);
    if constexpr (sizeof(T) < 8) {
      if (trip.order == Order::NZ) round_trip<T, Layout::NZ><<<1, nullptr, nullptr>>>(trip);
    }
  });
}

void launch_vec_move(int16_t* dst, int16_t* src, Extents window, const Extents* corner) {
  vec_move<<<1, nullptr, nullptr>>>(dst, src, window, corner != nullptr, corner != nullptr ? *corner : Extents{});
}

void launch_overlay(int32_t* tile, int32_t* old_value, int offset) {
  overlay<<<1, nullptr, nullptr>>>(tile, old_value, offset);
}

void launch_column_store(float* dst, float* src) { column_store<<<1, nullptr, nullptr>>>(dst, src); }
