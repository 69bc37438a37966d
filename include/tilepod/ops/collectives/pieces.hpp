// The frame that the collectives share: stage in, meet, exchange, meet, stage out, for each piece of the data.
#pragma once

#include "tilepod/ops/agreement.hpp"
#include "tilepod/ops/collectives/defaults.hpp"
#include "tilepod/ops/parts/reducer.hpp"

namespace tilepod::ops::internal {

/// A launch's arguments. The source and the destination are each one array of `count` elements, or one for each rank.
struct Collective {
  Links links;
  Call call;
  Operation operation;
  Algorithm algorithm;
  ReduceOp reduction;
  int root;
  int ranks_per_server;  // all of them, unless it is Tiered
  int ranks_per_host;    // 0 unless it chains the hosts
  uint64_t src;
  uint64_t dst;
  int src_arrays;
  int64_t count;
  int64_t piece_count;
  // Peers reach only the window, so what they must reach passes through it if it lies elsewhere.
  bool stages_src;
  bool stages_dst;
  bool is_in_place;  // an AllGather whose source is this rank's array of the destination, in the window

  AICORE int64_t pieces() const { return larger(ceil_div(count, piece_count), 1); }
  AICORE uint64_t staging_half(int64_t number) const { return links.staging + number % 2 * links.staging_half_bytes; }
};

/// Shares start at multiples of 512 bytes, which the memory system moves fastest.
template <typename T>
inline constexpr int64_t kShareUnit = 512 / sizeof(T);

template <typename T>
AICORE Range block_share_of(Range whole) {
  return split_evenly(whole, get_block_num(), get_block_idx(), kShareUnit<T>);
}

/// The same `count` elements of each array.
template <typename T>
struct Piece {
  __gm__ T* src;
  __gm__ T* dst;
  int64_t count;
  int64_t src_pitch;
  int64_t dst_pitch;
  uint64_t spare;  // staging room that is free between the barriers: half of it, or all if nothing is staged

  AICORE Range block_share() const { return block_share_of<T>({0, count}); }
  /// This block's share of the slice that `owner` reduces.
  AICORE Range block_share(int owner, int ranks) const {
    return block_share_of<T>(split_evenly(count, ranks, owner, kShareUnit<T>));
  }
};

/// `Exchange` has `prepare(piece)` for before the ranks meet, and `run(piece, barrier)` for after.
template <typename T, typename Exchange>
AICORE void run_in_pieces(const Collective& work, Exchange exchange) {
  const Links& links = work.links;
  RankBarrier barrier = barrier_of(links);
  const bool is_one_shot = work.algorithm == Algorithm::OneShot;
  // Where peers only read the staged source, the next piece's barrier frees that half in time.
  const bool only_reads = work.algorithm == Algorithm::Auto && work.operation != kBroadcast;

  for (int64_t index = 0; index < work.pieces(); ++index) {
    const int64_t first = index * work.piece_count;
    __gm__ T* const src = reinterpret_cast<__gm__ T*>(work.src) + first;
    __gm__ T* const dst = reinterpret_cast<__gm__ T*>(work.dst) + first;
    // One-shot has no second barrier. An inbox is free again two barriers later, whatever call those belong to.
    auto* const stage = reinterpret_cast<__gm__ T*>(is_one_shot ? links.inboxes + barrier.round() % 2 * kInboxBytes
                                                                : work.staging_half(index));
    const Piece<T> piece{work.stages_src ? stage : src,
                         work.stages_dst ? stage : dst,
                         smaller(work.piece_count, work.count - first),
                         work.stages_src ? work.piece_count : work.count,
                         work.count,
                         work.staging_half(work.stages_src || work.stages_dst ? index + 1 : 0)};
    const Range own = piece.block_share();

    for (int array = 0; work.stages_src && array < work.src_arrays; ++array) {
      copy_elements(stage + array * work.piece_count + own.first, src + array * work.count + own.first, own.count);
    }
    exchange.prepare(piece);
    Agreement(links, work.call).meet(barrier, index > 0 || work.stages_src || work.algorithm == Algorithm::MeshAtomic);
    exchange.run(piece, barrier);
    if (is_one_shot) continue;
    const bool is_last = index + 1 == work.pieces();
    if (is_last && !work.stages_dst) return barrier.leave();
    if (!only_reads) barrier.wait();
    if (work.stages_dst) copy_elements(dst + own.first, stage + own.first, own.count);
  }
}

}  // namespace tilepod::ops::internal
