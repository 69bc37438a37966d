// The uneven all-to-all. It queues one kernel on the team's stream and returns; bad arguments throw ops::Error.
#pragma once

#include "tilepod/ops/collectives/uneven.hpp"
#include "tilepod/ops/shares.hpp"

namespace tilepod::ops {

namespace internal {

/// Fills `in_bytes`, and returns the bytes from the start of the buffer to the last that is used.
inline int64_t measure_shares(const char* role, const Shares& shares, int ranks, int64_t element_bytes,
                              const void* buffer, Range* in_bytes) {
  constexpr int64_t kMostBytes = int64_t{1} << 48;
  const auto wanted = static_cast<size_t>(ranks);
  if (shares.counts.size() != wanted || (!shares.offsets.empty() && shares.offsets.size() != wanted)) {
    refuse("AllToAllV: the ", role, " has ", shares.counts.size(), " counts and ", shares.offsets.size(),
           " offsets, but there are ", ranks, " ranks");
  }
  int64_t end = 0;
  for (int peer = 0; peer < ranks; ++peer) {
    const int64_t count = shares.counts[peer];
    const int64_t first = shares.offsets.empty() ? end / element_bytes : shares.offsets[peer];
    if (smaller(count, first) < 0 || larger(count, first) > kMostBytes / element_bytes)
      refuse("AllToAllV: the ", role, " has the count ", count, " and the offset ", first, " for rank ", peer);
    in_bytes[peer] = {first * element_bytes, count * element_bytes};
    if (count > 0) end = larger(end, in_bytes[peer].end());
  }
  if (end > 0 && buffer == nullptr) refuse("AllToAllV: the ", role, " is null");
  return end;
}

inline void check_apart(const UnevenExchange& work, int ranks) {
  const auto distance = static_cast<int64_t>(work.dst - work.src);
  for (int peer = 0; peer < ranks; ++peer) {
    const Range written = work.received[peer];
    for (int other = 0; other < ranks; ++other) {
      if (other > peer && intersect(written, work.received[other]).count > 0)
        refuse("AllToAllV: what comes from rank ", peer, " overlaps what comes from rank ", other);
      if (intersect({written.first + distance, written.count}, work.sent[other]).count > 0)
        refuse("AllToAllV: what comes from rank ", peer, " overlaps what goes to rank ", other);
    }
  }
}

}  // namespace internal

/// What rank a sends to rank b must have the count that b receives from a. The buffers may lie anywhere, but apart.
/// `blocks` 0 chooses by size.
template <typename T>
void all_to_all_v(const Team& team, const T* src, const Shares& sent, T* dst, const Shares& received, int blocks = 0) {
  using namespace internal;
  const int ranks = team.size();
  UnevenExchange work{};
  work.links = team.links();
  work.src = reinterpret_cast<uint64_t>(src);
  work.dst = reinterpret_cast<uint64_t>(dst);
  work.has_elements = type_code<T>() != type_code<void>();
  work.unit_bytes = work.has_elements ? sizeof(T) : 1;
  work.slot_bytes = work.links.staging_half_bytes / ranks / 512 * 512;
  work.src_in_window = team.offset_in_window(src, measure_shares("source", sent, ranks, sizeof(T), src, work.sent));
  const int64_t bytes = measure_shares("destination", received, ranks, sizeof(T), dst, work.received);
  check_apart(work, ranks);
  work.call.fields[kOperation] = kAllToAllV;
  work.call.fields[kType] = type_code<T>();
  work.call.seal();
  if (blocks != 0) check_vector_blocks("AllToAllV", blocks);
  if (blocks == 0) blocks = blocks_to_fetch(bytes / ranks, ranks - 1);
  uneven_all_to_all<uint8_t><<<blocks, nullptr, team.stream()>>>(work);
}

}  // namespace tilepod::ops
