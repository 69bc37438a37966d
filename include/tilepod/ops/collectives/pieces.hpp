// The frame that all collectives share: stage in, meet, exchange, meet, stage out, for each piece of the data.
#pragma once

#include "tilepod/ops/agreement.hpp"
#include "tilepod/ops/parts/reducer.hpp"

namespace tilepod::ops {

enum class Algorithm : uint8_t { Auto, Ring, MeshAtomic, MeshReduce, OneShot, BuiltIn };

namespace internal {

/// A launch's arguments. The source and the destination are each one array of `count` elements, or one for each rank.
struct Collective {
  Links links;
  Call call;
  Operation operation;
  Algorithm algorithm;
  ReduceOp reduction;
  int root;
  uint64_t src;
  uint64_t dst;
  int src_arrays;
  int64_t count;
  int64_t piece_count;
  // Peers reach only the window, so what they must reach passes through it if it lies elsewhere.
  bool stages_src;
  bool stages_dst;
  bool chains_hosts;
  bool is_in_place;  // an AllGather whose source is this rank's array of the destination, in the window
};

/// The same `count` elements of each array.
template <typename T>
struct Piece {
  __gm__ T* src;
  __gm__ T* dst;
  int64_t count;
  int64_t src_pitch;
  int64_t dst_pitch;
  uint64_t spare;  // staging room that is free between the barriers: half of it, or all if nothing is staged

  /// Shares start at multiples of 512 bytes, which the memory system moves fastest.
  static constexpr int64_t kUnit = 512 / sizeof(T);

  AICORE Range block_share() const { return split_evenly(count, get_block_num(), get_block_idx(), kUnit); }
  /// This block's share of the slice that `owner` reduces.
  AICORE Range block_share(int owner, int ranks) const {
    return split_evenly(split_evenly(count, ranks, owner, kUnit), get_block_num(), get_block_idx(), kUnit);
  }
};

/// `Exchange` has `prepare(piece)` for before the ranks meet, and `run(piece, barrier)` for after.
template <typename T, typename Exchange>
AICORE void run_in_pieces(const Collective& work, Exchange exchange) {
  const Links& links = work.links;
  RankBarrier barrier = barrier_of(links);
  const bool is_one_shot = work.algorithm == Algorithm::OneShot;
  const int64_t pieces = larger(ceil_div(work.count, work.piece_count), 1);

  for (int64_t index = 0; index < pieces; ++index) {
    const int64_t first = index * work.piece_count;
    __gm__ T* const src = reinterpret_cast<__gm__ T*>(work.src) + first;
    __gm__ T* const dst = reinterpret_cast<__gm__ T*>(work.dst) + first;
    // One-shot has no second barrier. An inbox is free again two barriers later, whatever call those belong to.
    auto* const stage = reinterpret_cast<__gm__ T*>(is_one_shot ? links.inboxes + barrier.round() % 2 * kInboxBytes
                                                                : links.staging + index % 2 * links.staging_half_bytes);
    const Piece<T> piece{
        work.stages_src ? stage : src,
        work.stages_dst ? stage : dst,
        smaller(work.piece_count, work.count - first),
        work.stages_src ? work.piece_count : work.count,
        work.count,
        links.staging + (work.stages_src || work.stages_dst ? (index + 1) % 2 * links.staging_half_bytes : 0)};
    const Range own = piece.block_share();

    for (int array = 0; work.stages_src && array < work.src_arrays; ++array) {
      copy_elements(stage + array * work.piece_count + own.first, src + array * work.count + own.first, own.count);
    }
    exchange.prepare(piece);
    Agreement(links, work.call).meet(barrier);
    exchange.run(piece, barrier);
    if (!is_one_shot) barrier.wait();
    if (work.stages_dst) copy_elements(dst + own.first, stage + own.first, own.count);
  }
}

}  // namespace internal
}  // namespace tilepod::ops
