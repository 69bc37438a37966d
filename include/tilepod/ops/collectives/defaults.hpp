// The algorithms and the counts of blocks that the model finds fastest. Plain C++.
#pragma once

#include <cmath>

#include "tilepod/ops/topology.hpp"

namespace tilepod::ops {

enum class Algorithm : uint8_t { Auto, Ring, MeshAtomic, MeshReduce, OneShot, BuiltIn, TwoShot, Tiered };

namespace internal {

inline bool gains_by_tiers(const Topology& topology, int ranks, int64_t bytes) {
  constexpr int64_t kLeastBytes = 256 << 10;  // below that, its further barriers cost more
  return topology.is_slow_between_servers && ranks > topology.ranks_per_server &&
         ranks % topology.ranks_per_server == 0 && bytes >= kLeastBytes;
}

/// One-shot saves a barrier, but every rank reads all the data.
inline Algorithm best_all_reduce(const Topology& topology, int ranks, int64_t bytes) {
  constexpr int64_t kMostBytesReadInOneShot = 512 << 10;
  if (bytes * ranks <= kMostBytesReadInOneShot) return Algorithm::OneShot;
  const bool fetches = bytes / ranks >= topology.least_bytes_to_fetch && topology.ranks_per_host == 0;
  return fetches ? Algorithm::TwoShot : Algorithm::MeshReduce;
}

/// For a rank that takes `bytes` from each of its `peers`. A block has one transfer on the links at a time, and each
/// adds to the launch and to the barriers.
inline int blocks_to_reduce(int64_t bytes, int peers) {
  constexpr double kBytesThatABlockCosts = 6 << 10;
  const auto even = static_cast<int64_t>(std::sqrt(static_cast<double>(bytes * peers) / kBytesThatABlockCosts));
  const int64_t by_size = bytes * (peers + 1) >> 20;
  return static_cast<int>(smaller(larger(larger(smaller(even, peers + 1), by_size), 1), kMostDefaultBlocks));
}

/// A TGET waits for each tile to arrive, so it takes two blocks to fill a link.
inline int blocks_to_fetch(int64_t bytes, int peers) {
  constexpr int64_t kBytesInATile = 32 << 10;
  const int64_t links = larger(peers, 1);
  if (links > kMostDefaultBlocks) return kMostDefaultBlocks;
  const int64_t each = larger(bytes > kBytesInATile ? 2 : 1, (bytes * (peers + 1) >> 20) / links);
  return static_cast<int>(links * smaller(each, kMostDefaultBlocks / links));
}

}  // namespace internal
}  // namespace tilepod::ops
