// The collectives that only move bytes: AllGather, AllToAll and Broadcast.
#pragma once

#include "tilepod/ops/collectives/groups.hpp"

namespace tilepod::ops::internal {

/// The same elements on every rank, for the built-in collective instructions.
template <typename T>
struct Group {
  AICORE Group(const Peers& peers, __gm__ T* local, int64_t count) : group(tensors, peers.ranks, peers.rank) {
    for (int peer = 0; peer < peers.ranks; ++peer) tensors[peer] = row_at(on_peer(peers, local, peer), count);
  }

  Rows<T> tensors[kMaxRanks];
  pto::comm::ParallelGroup<Rows<T>> group;
};

/// Loads `src` once, and stores it to `dst` on every rank.
template <typename T>
AICORE void send_to_all(const Peers& peers, __gm__ T* dst, __gm__ T* src, int64_t count) {
  // TBROADCAST does not cut a group of one into chunks.
  if (count <= 0 || peers.ranks == 1) return copy_elements(dst, src, count);
  Group<T> targets(peers, dst, count);
  CopyTiles<T, 1> tiles(1, count);
  Rows<T> source = row_at(src, count);
  pto::comm::TBROADCAST(targets.group, source, tiles.ping, tiles.pong);
}

template <typename Byte>
struct Moves {
  const Collective& work;

  AICORE void prepare(const Piece<Byte>& /*piece*/) const {}

  AICORE void run(const Piece<Byte>& piece, RankBarrier& barrier) const {
    const Peers& peers = work.links.peers;
    if (work.operation == kBroadcast) {
      const Range own = piece.block_share();
      if (peers.rank == work.root) send_to_all(peers, piece.dst + own.first, piece.src + own.first, own.count);
      return;
    }
    if (work.algorithm == Algorithm::Tiered) return gather_by_tiers(piece, barrier);
    fetch_from_group<Byte>(RankGroup::of_all(peers), [&](int peer) {
      return Fetch<Byte>{piece.dst + peer * piece.dst_pitch, source_on(peer, piece), piece.count};
    });
  }

  AICORE __gm__ Byte* source_on(int peer, const Piece<Byte>& piece) const {
    const Peers& peers = work.links.peers;
    __gm__ Byte* there = on_peer(peers, piece.src, peer);
    if (work.operation == kAllToAll) return there + peers.rank * piece.src_pitch;
    return work.is_in_place ? there + (peer - peers.rank) * piece.dst_pitch : there;
  }

  /// A rank fetches its seat's arrays from the other servers, and its own server's ranks then fetch them from it.
  AICORE void gather_by_tiers(const Piece<Byte>& piece, RankBarrier& barrier) const {
    const RankGroup server = RankGroup::of_server(work.links.peers, work.ranks_per_server);
    const RankGroup seat = RankGroup::of_seat(work.links.peers, work.ranks_per_server);
    auto* const relayed = reinterpret_cast<__gm__ Byte*>(piece.spare);
    fetch_from_group<Byte>(seat, [&](int member) {
      return Fetch<Byte>{relayed + member * work.piece_count, source_on(member * server.size + server.own, piece),
                         piece.count};
    });
    barrier.wait();
    for (int origin = 0; origin < seat.size; ++origin) {
      fetch_from_group<Byte>(server, [&](int member) {
        return Fetch<Byte>{piece.dst + (origin * server.size + member) * piece.dst_pitch,
                           server.on(member, relayed) + origin * work.piece_count, piece.count};
      });
    }
  }
};

template <typename Byte>
__global__ __vector__ AICORE void move_collective(Collective work) {
  run_in_pieces<Byte>(work, Moves<Byte>{work});
}

}  // namespace tilepod::ops::internal
