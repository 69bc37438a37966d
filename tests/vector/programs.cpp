// Kernels for what one instruction alone cannot show: events, views, L1 and printing.
#include <pto/pto-inst.hpp>

#include "kernels.hpp"

using namespace pto;

namespace tilepod::test {
namespace {

template <int kRows, int kCols>
using Matrix = GlobalTensor<float, Shape<1, 1, 1, kRows, kCols>, Stride<1, 1, 1, kCols, 1>>;

static_assert(pto_detail::pipe_of(Op::TROWMAX) == isa::Pipe::V && pto_detail::pipe_of(Op::TCI) == isa::Pipe::S &&
              pto_detail::pipe_of(Op::TEXPANDS_MAT) == isa::Pipe::Mte2 && Op::TADD != Op::TSUB);

__global__ __vector__ void softmax(__gm__ float* data) {
  Tile<TileType::Vec, float, 8, 64> rows, tmp;
  Tile<TileType::Vec, float, 8, 1, BLayout::ColMajor> column;
  TASSIGN(rows, 0);
  TASSIGN(tmp, 0x1000);
  TASSIGN(column, 0x2000);
  const Event<Op::TLOAD, Op::TROWMAX> loaded = TLOAD(rows, Matrix<8, 64>(data));
  const Event<Op::TROWMAX, Op::TROWEXPANDEXPDIF> largest = TROWMAX(column, rows, tmp, loaded);
  const Event<Op::TROWEXPANDEXPDIF, Op::TROWSUM> raised = TROWEXPANDEXPDIF(rows, rows, column, largest);
  const Event<Op::TROWSUM, Op::TROWEXPANDDIV> summed = TROWSUM(column, rows, tmp, raised);
  const Event<Op::TROWEXPANDDIV, Op::TSTORE_VEC> divided = TROWEXPANDDIV(rows, rows, column, tmp, summed);
  TSTORE(Matrix<8, 64>(data), rows, divided);
}

/// Of 4x16 values, doubles the 2x8 at row 1, column 8, then copies the last to the first with its sign bit flipped.
__global__ __vector__ void views(__gm__ float* data) {
  Tile<TileType::Vec, float, 4, 16> all;
  Tile<TileType::Vec, float, 4, 16, BLayout::RowMajor, 2, 8> part;
  Tile<TileType::Vec, uint32_t, 1, 64> words;
  TASSIGN(all, 0x100);
  TSUBVIEW(part, all, 1, 8);
  TRESHAPE(words, all);
  const Event<Op::TLOAD, Op::TMULS> loaded = TLOAD(all, Matrix<4, 16>(data));
  const Event<Op::TMULS, Op::SCALAR> doubled = TMULS(part, part, 2, loaded);
  doubled.Wait();
  words.SetValue(0, words.GetValue(63) ^ 0x80000000U);
  PtoSetWaitFlag<PIPE_S, PIPE_MTE3>();
  TSTORE(Matrix<4, 16>(data), all);
}

/// Fills a 16x16 tile with 7, pads it beyond 3x9, and prints it through `data`.
__global__ __cube__ void fill_and_pad_in_l1([[maybe_unused]] __gm__ float* data) {
  Tile<TileType::Mat, float, 16, 16, BLayout::ColMajor, 3, 9, SLayout::RowMajor> tile;
  TASSIGN(tile, 0);
  const Event<Op::TEXPANDS_MAT, Op::TEXPANDS_MAT> filled = TEXPANDS(tile, 7);
  TFILLPAD(tile, tile, filled);
#ifndef PTO_NPU_ARCH_A5
  TPRINT(tile, Matrix<16, 16>(data));
#endif
}

/// Turns the first of 16 halves into a row of 16 that is padded with -1, after warming the instruction cache.
__global__ __vector__ void pad_with_halves(__gm__ half* data) {
  uint64_t here = 0;
  asm volatile("MOV %0, PC\n" : "+l"(here));
  preload(reinterpret_cast<void*>(here), 2);
  while (get_icache_prl_st() != 0) continue;
  constexpr PadValue kPad = PadValueCustom(half(-1));
  static_assert(getCustomPadBits(kPad) == 0xbc00);
  GlobalTensor<half, Shape<1, 1, 1, 1, 16>, Stride<1, 1, 1, 16, 1>> tensor(data);
  Tile<TileType::Vec, half, 1, 16, BLayout::RowMajor, 1, 16, SLayout::NoneBox, 512, kPad> all;
  Tile<TileType::Vec, half, 1, 16, BLayout::RowMajor, 1, 1> first;
  TASSIGN(all, 0);
  TRESHAPE(first, all);
  const Event<Op::TLOAD, Op::TFILLPAD> loaded = TLOAD(all, tensor);
  const Event<Op::TFILLPAD, Op::TSTORE_VEC> padded = TFILLPAD<TFillPadMode::InPlace>(all, first, loaded);
  TSTORE(tensor, all, padded);
}

/// Loads two rows of 8 into a tile with 2 valid columns, and stores them from element 16 on.
__global__ __vector__ void move_short_rows(__gm__ float* data) {
  using Rows = GlobalTensor<float, Shape<1, 1, 1, 2, 8>, Stride<1, 1, 1, 9, 1>>;
  Tile<TileType::Vec, float, 2, 8, BLayout::RowMajor, 2, 2> tile;
  TASSIGN(tile, 0);
  const Event<Op::TLOAD, Op::TSTORE_VEC> loaded = TLOAD(tile, Rows(data));
  TSTORE(Matrix<2, 8>(data + 16), tile, loaded);
}

__global__ __vector__ void printing(__gm__ float* data) {
  TPRINT<PrintFormat::Width10_Precision6>(Matrix<2, 2>(data));
  Tile<TileType::Vec, int32_t, 2, 8, BLayout::RowMajor, 1, 3> corner;
  Tile<TileType::Vec, int32_t, 1, 16> all;
  TASSIGN(all, 0);
  TRESHAPE(corner, all);
  TCI<decltype(all), int32_t, 1>(all, 2);
  TPRINT(corner);
}

}  // namespace

void launch_softmax(float* rows_of_64) { softmax<<<1, nullptr, nullptr>>>(rows_of_64); }
void launch_views(float* values) { views<<<1, nullptr, nullptr>>>(values); }
void launch_fill_and_pad_in_l1(float* rows_of_16) { fill_and_pad_in_l1<<<1, nullptr, nullptr>>>(rows_of_16); }
void launch_pad_with_halves(std::uint16_t* row) {
  pad_with_halves<<<1, nullptr, nullptr>>>(reinterpret_cast<half*>(row));
}
void launch_move_short_rows(float* values) { move_short_rows<<<1, nullptr, nullptr>>>(values); }
void launch_printing(float* values) { printing<<<1, nullptr, nullptr>>>(values); }

}  // namespace tilepod::test
