// Where the ranks' windows are. Kernels take it by value.
#pragma once

#include "tilepod/ops/parts/split.hpp"

namespace tilepod::ops {

constexpr int kMaxRanks = 64;
/// A signal has a cache line to itself, since a Set writes its whole line back.
constexpr int kSignalWords = 16;

namespace internal {

// Hosts size the signals by these, and kernels index them.
constexpr int kMaxBlocks = 72;
constexpr int kRankBarrierWords = (2 + 2 * kMaxRanks) * kSignalWords;

}  // namespace internal

struct Peers {
  int32_t rank;
  int32_t ranks;
  uint64_t window_bytes;
  uint64_t windows[kMaxRanks];
};

/// The place in `peer`'s window that corresponds to `local` in ours.
template <typename Pointer>
OPS_HOST_AND_DEVICE inline Pointer on_peer(const Peers& peers, Pointer local, int peer) {
  return reinterpret_cast<Pointer>(reinterpret_cast<uint64_t>(local) - peers.windows[peers.rank] + peers.windows[peer]);
}

}  // namespace tilepod::ops
