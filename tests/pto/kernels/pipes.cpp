// Tiles between a block's cube core and its vector cores.
#include <kernel_operator.h>

#include "kernel.hpp"

namespace {

constexpr int kSide = 32;
constexpr int kTiles = 7;
constexpr int kElements = kSide * kSide;
constexpr TileSplitAxis kRows = TileSplitAxis::TILE_UP_DOWN;

using Sums = TileAcc<float, kSide, kSide>;
using Share = Vec<float, kSide / 2, kSide>;

enum Bug { kNone, kPopWithoutPush, kReadAfterFree, kNeverFreed, kNeverPopped, kSlotIsTooSmall, kBufferIsShared };

template <typename Left>
Sums times_right(const Left& matrix, const TileRight<half, kSide, kSide>& right) {
  auto sums = placed_at<Sums>(0);
  TMATMUL(sums, moved<TileLeft<half, kSide, kSide>>(matrix), right);
  DRAIN();
  return sums;
}

}  // namespace

/// Each of seven matrices becomes relu(A B) B, with the ReLU on the vector cores.
KERNEL(__mix__(1, 2), there_and_back, 3) {
  using Pipe = TPipe<0, DIR_BOTH, 4 * kElements, 2>;
  Pipe pipe(arrays.as<float>(3) + get_block_idx() * 4 * kElements, 16384, 16384);
  const std::int64_t first = get_block_idx() * kTiles * kElements;
  if ASCEND_IS_AIC {
    const auto right = operand_from<TileRight<half, kSide, kSide>>(arrays.at[1]);
    for (int tile = 0; tile < kTiles; ++tile) {
      Mat<half, kSide, kSide> matrix = loaded<decltype(matrix)>(arrays.as<half>(0) + first + tile * kElements, 0);
      TPUSH<Pipe, Sums, kRows>(pipe, times_right(matrix, right));
      TPOP<Pipe, decltype(matrix), kRows>(pipe, matrix);
      DRAIN();
      store(arrays.as<float>(2) + first + tile * kElements, times_right(matrix, right));
      TFREE<Pipe, kRows>(pipe);
    }
    return;
  }
  auto halves = placed_at<Vec<half, kSide / 2, kSide>>(0);
  for (int tile = 0; tile < kTiles; ++tile) {
    Share share;
    TPOP<Pipe, Share, kRows>(pipe, share);
    DRAIN();
    TRELU(share, share);
    DRAIN();
    TCVT(halves, share, RoundMode::CAST_RINT);
    TFREE<Pipe, kRows>(pipe);
    DRAIN();
#ifdef PTO_NPU_ARCH_A5
    auto fractals =
        placed_at<Tile<TileType::Vec, half, 16, kSide, BLayout::ColMajor, 16, kSide, SLayout::RowMajor>>(4096);
    TMOV(fractals, halves);
    DRAIN();
    TPUSH<Pipe, decltype(fractals), kRows>(pipe, fractals);
#else
    TPUSH<Pipe, decltype(halves), kRows>(pipe, halves);
#endif
    DRAIN();
  }
}

/// Sends seven products to the vector cores, which store them. The mode is a Bug. On the 910 they read the slots in
/// global memory themselves, since a tile that TPOP has loaded needs no TFREE there.
KERNEL(__mix__(1, 2), one_way, 1) {
  using Pipe = TPipe<0, DIR_C2V, 4 * kElements, 4>;
  Pipe pipe(arrays.at[3], 16384, 0);
  if ASCEND_IS_AIC {
    const auto right = operand_from<TileRight<half, kSide, kSide>>(arrays.at[1]);
    for (int tile = 0; tile < kTiles - (arrays.mode == kPopWithoutPush ? 1 : 0); ++tile) {
      const Sums sums = times_right(loaded<Mat<half, kSide, kSide>>(arrays.as<half>(0) + tile * kElements, 0), right);
      if (arrays.mode == kSlotIsTooSmall) TPUSH(placed_at<TileAcc<float, 128, kSide>>(0), pipe);  // @slot_is_too_small
      TPUSH<Pipe, Sums, kRows>(pipe, sums);                                                       // @never_popped
      DRAIN();
    }
    return;
  }
  auto result = placed_at<Share>(0);
  for (int tile = 0; tile < kTiles - (arrays.mode == kNeverPopped ? 1 : 0); ++tile) {
#ifdef PTO_NPU_ARCH_A5
    Share slot;
#define READ TMOV
#define FREE() TFREE<Pipe, kRows>(pipe)
#else
    MatrixOf<Share> slot(nullptr);
#define READ TLOAD
#define FREE() TFREE<Pipe, decltype(slot), kRows>(pipe, slot)
#endif
    TPOP<Pipe, decltype(slot), kRows>(pipe, slot);  // @pop_without_push @never_freed
    if (arrays.mode == kReadAfterFree) FREE();
    READ(result, slot);  // @read_after_free
    if (arrays.mode != kReadAfterFree && arrays.mode != kNeverFreed) FREE();
    store(arrays.as<float>(2) + tile * kElements + get_subblockid() * kElements / 2, result);
  }
}

#ifdef PTO_NPU_ARCH_A5
/// The same by hand, through one place in UB.
KERNEL(__mix__(1, 2), by_hand, 1) {
  constexpr TSync_Custom<SyncOpType::TMOV_C2UB> kSync{0};
  const bool takes_turns = arrays.mode != kBufferIsShared;
  auto share = placed_at<Share>(0);
  for (int tile = 0; tile < kTiles; ++tile) {
    if ASCEND_IS_AIC {
      const auto right = operand_from<TileRight<half, kSide, kSide>>(arrays.at[1]);
      const Sums sums = times_right(loaded<Mat<half, kSide, kSide>>(arrays.as<half>(0) + tile * kElements, 0), right);
      TMOV<Share, Sums, AccToVecMode::DualModeSplitM>(share, sums);  // @buffer_is_shared
      kSync.record();
      if (takes_turns) kSync.allocate();
      DRAIN();
    } else {
      kSync.wait();
      store(arrays.as<float>(2) + tile * kElements + get_subblockid() * kElements / 2, share);
      if (takes_turns) kSync.free();
    }
  }
}
#endif
