// Where the ranks' windows are. Kernels take it by value.
#pragma once

#include "tilepod/ops/parts/split.hpp"

namespace tilepod::ops {

constexpr int kMaxRanks = 128;
/// A signal has a cache line to itself, since a Set writes its whole line back.
constexpr int kSignalWords = 16;

namespace internal {

constexpr int kMaxRanksInMesh = 64;

// Hosts size the signals by these, and kernels index them.
constexpr int kMaxBlocks = 72;
constexpr int kRankBarrierWords = (2 + 2 * kMaxRanks) * kSignalWords;

/// Blocks that wait take at most half of any chip's vector cores, so that two operators can run side by side.
constexpr int kMostDefaultBlocks = 20;

/// What tilepod tells in the words that follow the windows of a communicator's record. A chip leaves no such mark.
struct HostLayout {
  static constexpr uint64_t kMark = 0x646f70656c697401;

  uint64_t mark;
  int32_t ranks_per_host;    // 0 unless several hosts each hold as many ranks, in a row
  int32_t ranks_per_server;  // 0 unless the job was given a system; kMaxRanks or more if that has no slow tier
};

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
