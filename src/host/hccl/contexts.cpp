#include "host/hccl/contexts.hpp"

#include "tilepod/ops/records.hpp"

namespace tilepod::host {

using ops::internal::HostLayout;
using ops::internal::MeshRecord;
using ops::internal::RingRecord;

// The operators declare their own types too, since they also run on a chip.
static_assert(offsetof(MeshRecord, windows) == offsetof(MeshContext, windows));
static_assert(offsetof(MeshRecord, hosts) == offsetof(MeshContext, hosts));
static_assert(offsetof(RingRecord, own_window) == offsetof(RingContext, own_in));
static_assert(offsetof(RingRecord, hosts) == offsetof(RingContext, hosts));
static_assert(offsetof(RingRecord, links) == offsetof(RingContext, links));
static_assert(offsetof(RingRecord::Peer, window) == offsetof(RingContext::Peer, windows));

MeshContext::MeshContext(const ContextHead& facts, std::span<const RankWindows> by_rank, HostLayout layout)
    : head(facts), hosts(layout) {
  constexpr std::size_t kRanksInAscendC = 32;
  for (std::size_t rank = 0; rank < std::min(by_rank.size(), windows[0].size()); ++rank) {
    windows[0][rank] = by_rank[rank].in;
    windows[1][rank] = by_rank[rank].out;
    if (by_rank.size() <= kRanksInAscendC) windows[0][kRanksInAscendC + rank] = by_rank[rank].out;
  }
}

RingContext::RingContext(const ContextHead& facts, std::span<const RankWindows> by_rank, HostLayout layout)
    : head(facts),
      own_in(by_rank[facts.rank].in),
      own_out(by_rank[facts.rank].out),
      own_for_status(by_rank[facts.rank].for_status),
      hosts(layout),
      link_count(facts.ranks) {
  for (std::uint32_t rank = 0; rank < facts.ranks; ++rank) {
    peers[rank] = {rank, rank, by_rank[rank], {}};
    links[rank] = {nullptr, &peers[rank]};
  }
}

}  // namespace tilepod::host
