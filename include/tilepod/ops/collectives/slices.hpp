// AllReduce, Reduce and Broadcast in slices. Each rank of a server makes one slice, and then all fetch the slices. With
// several servers, the ranks of one seat do the same with theirs in between, so only a slice crosses the slow tier.
#pragma once

#include "tilepod/ops/collectives/groups.hpp"

namespace tilepod::ops::internal {

/// A Broadcast has bytes for elements. `slices` lies in the window: it is the destination, or stands in for it.
template <typename T>
class SlicedPiece {
 public:
  AICORE SlicedPiece(const Collective& work, int64_t number)
      : work_(work),
        server_(RankGroup::of_server(work.links.peers, work.ranks_per_server)),
        seat_(RankGroup::of_seat(work.links.peers, work.ranks_per_server)),
        src_(reinterpret_cast<__gm__ T*>(work.src) + number * work.piece_count),
        dst_(reinterpret_cast<__gm__ T*>(work.dst) + number * work.piece_count),
        slices_(work.stages_dst ? reinterpret_cast<__gm__ T*>(work.staging_half(number)) : dst_),
        whole_{0, smaller(work.piece_count, work.count - number * work.piece_count)},
        own_(slice_of(whole_, server_, server_.own)) {}

  AICORE void stage() const {
    if constexpr (kBroadcasts) {
      if (is_root()) copy_in(whole_);
    } else if (work_.stages_src) {
      copy_in({0, own_.first});
      copy_in({own_.end(), whole_.count - own_.end()});
    }
  }

  AICORE void exchange(RankBarrier& barrier) const {
    const bool is_in_roots_server = seat_.own == work_.root / server_.size;
    if constexpr (kBroadcasts) {
      if (is_in_roots_server) fetch_one(server_, work_.root % server_.size, own_);
    } else {
      reduce(server_, work_.stages_src ? slices_ : src_, src_, own_);
    }
    if (seat_.size > 1) {
      barrier.wait();
      if constexpr (kBroadcasts) {
        fetch_one(seat_, work_.root / server_.size, slice_of(own_, seat_, seat_.own));
      } else {
        reduce(seat_, slices_, slices_, slice_of(own_, seat_, seat_.own));
      }
      barrier.wait();
      if (work_.operation != kReduce || is_in_roots_server) fetch_all(seat_, own_, slices_);
    }
    barrier.wait();
    if (work_.operation != kReduce || is_root()) fetch_all(server_, whole_, dst_);
  }

 private:
  static constexpr bool kBroadcasts = sizeof(T) == 1;

  AICORE static Range slice_of(Range whole, const RankGroup& group, int member) {
    return split_evenly(whole, group.size, member, kShareUnit<T>);
  }

  AICORE bool is_root() const { return work_.links.peers.rank == work_.root; }

  AICORE void copy_in(Range range) const { Fetch<T>{slices_, src_, whole_.count}.run(block_share_of<T>(range)); }

  AICORE void reduce(const RankGroup& group, __gm__ T* terms, __gm__ T* own_term, Range range) const {
    // It takes half as many blocks to fill the links as a fetch does.
    const int64_t blocks = larger(smaller(get_block_num(), group.size), ceil_div(get_block_num(), 2));
    if (get_block_idx() >= blocks) return;
    const Range share = split_evenly(range, blocks, get_block_idx(), kShareUnit<T>);
    Places<T> sources = group.places(terms + share.first);
    sources.at[group.own] = own_term + share.first;
    reduce_places(work_.reduction, Places<T>(slices_ + share.first), sources, share.count);
  }

  AICORE void fetch_one(const RankGroup& group, int member, Range range) const {
    Fetch<T>{slices_, group.on(member, slices_), whole_.count}.run(block_share_of<T>(range));
  }

  AICORE void fetch_all(const RankGroup& group, Range whole, __gm__ T* into) const {
    fetch_from_group<T>(group, [&](int member) {
      const Range slice = slice_of(whole, group, member);
      return Fetch<T>{into + slice.first, group.on(member, slices_) + slice.first, slice.count};
    });
  }

  const Collective& work_;
  RankGroup server_;
  RankGroup seat_;
  __gm__ T* src_;
  __gm__ T* dst_;
  __gm__ T* slices_;
  Range whole_;
  Range own_;
};

template <typename T>
__global__ __vector__ AICORE void sliced_collective(Collective work) {
  RankBarrier barrier = barrier_of(work.links);
  for (int64_t number = 0; number < work.pieces(); ++number) {
    const SlicedPiece<T> piece(work, number);
    piece.stage();
    Agreement(work.links, work.call).meet(barrier, number > 0 || work.stages_src);
    piece.exchange(barrier);
  }
  barrier.leave();
}

}  // namespace tilepod::ops::internal
