// Double-buffered copies of any size, on a vector core.
#pragma once

#include "tilepod/ops/parts/split.hpp"
#include "tilepod/ops/parts/ub_plan.hpp"
#include "tilepod/ops/parts/views.hpp"

namespace tilepod::ops {

/// The operators' tiles start here. The bytes below hold the arguments that ranks compare.
constexpr uint32_t kFirstTileOffset = 512;

enum class Transfer : uint8_t { Put, Get, AtomicAdd };

namespace internal {

constexpr int kCopyTileBytes = 32 << 10;

template <typename T, int kRows>
struct CopyTiles {
  static constexpr int kCols = kCopyTileBytes / kRows / sizeof(T);
#if defined(__TILEPOD__) && !defined(__TILEPOD_VENDOR_PTO__)
  using Chunk = pto::pto_detail::Scratch<VecTile<T, kRows, kCols>>;
#else
  using Chunk = VecTile<T, kRows, kCols>;
#endif
  using Plan = UbPlanAt<kFirstTileOffset, Several<Chunk, 2>>;

  /// A tile that is wider than its tensor would move too much.
  AICORE CopyTiles(int64_t rows, int64_t cols)
      : ping(smaller(rows, kRows), smaller(cols, kCols)), pong(smaller(rows, kRows), smaller(cols, kCols)) {
    Plan::template place<0>(ping, 0);
    Plan::template place<0>(pong, 1);
  }

  template <Transfer kHow>
  AICORE OPS_INLINE void move(Rows<T> dst, Rows<T> src) {
    if constexpr (kHow == Transfer::Get) {
      pto::comm::TGET(dst, src, ping, pong);
    } else if constexpr (kHow == Transfer::Put) {
      pto::comm::TPUT(dst, src, ping, pong);
    } else {
      pto::comm::TPUT<pto::AtomicType::AtomicAdd>(dst, src, ping, pong);
    }
  }

  Chunk ping;
  Chunk pong;
};

}  // namespace internal

/// Like TPUT, these return with their last store in flight. They use the first 65 KiB of UB.
template <Transfer kHow = Transfer::Put, typename T>
AICORE OPS_INLINE void copy_elements(__gm__ T* dst, __gm__ T* src, int64_t count) {
  if (count <= 0 || (dst == src && kHow != Transfer::AtomicAdd)) return;
  internal::CopyTiles<T, 1>(1, count).template move<kHow>(row_at(dst, count), row_at(src, count));
}

template <Transfer kHow = Transfer::Put, typename T>
AICORE OPS_INLINE void copy_rows(__gm__ T* dst, int64_t dst_pitch, __gm__ T* src, int64_t src_pitch, int64_t rows,
                                 int64_t cols) {
  if (rows <= 0 || cols <= 0) return;
  internal::CopyTiles<T, 16>(rows, cols)
      .template move<kHow>(rows_at(dst, rows, cols, dst_pitch), rows_at(src, rows, cols, src_pitch));
}

}  // namespace tilepod::ops
