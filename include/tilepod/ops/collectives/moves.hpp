// The collectives that only move bytes: AllGather, AllToAll and Broadcast.
#pragma once

#include "tilepod/ops/collectives/pieces.hpp"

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

  AICORE void run(const Piece<Byte>& piece, RankBarrier& /*barrier*/) const {
    const Peers& peers = work.links.peers;
    const Range own = piece.block_share();
    if (work.operation == kBroadcast) {
      if (peers.rank == work.root) send_to_all(peers, piece.dst + own.first, piece.src + own.first, own.count);
      return;
    }
    __gm__ Byte* src = piece.src + own.first + (work.operation == kAllToAll ? peers.rank * piece.src_pitch : 0);
    for (int step = 0; step < peers.ranks; ++step) {
      // Ranks and blocks start at different peers, so that all links are busy.
      const int peer = static_cast<int>((peers.rank + get_block_idx() + step) % peers.ranks);
      __gm__ Byte* there = on_peer(peers, src, peer);
      if (work.operation == kAllGather && work.is_in_place) there += (peer - peers.rank) * piece.dst_pitch;
      copy_elements<Transfer::Get>(piece.dst + peer * piece.dst_pitch + own.first, there, own.count);
    }
  }
};

template <typename Byte>
__global__ __vector__ AICORE void move_collective(Collective work) {
  run_in_pieces<Byte>(work, Moves<Byte>{work});
}

}  // namespace tilepod::ops::internal
