#include "host/hccl/contexts.hpp"

namespace tilepod::host {

MeshContext::MeshContext(const ContextHead& facts, std::span<const RankWindows> by_rank, int ranks_per_host)
    : head(facts) {
  constexpr std::size_t kRanksInAscendC = 32;
  for (std::size_t rank = 0; rank < std::min(by_rank.size(), windows[0].size()); ++rank) {
    windows[0][rank] = by_rank[rank].in;
    windows[1][rank] = by_rank[rank].out;
    if (by_rank.size() <= kRanksInAscendC) windows[0][kRanksInAscendC + rank] = by_rank[rank].out;
  }
  if (ranks_per_host > 0) hosts = {ops::internal::HostLayout::kMark, ranks_per_host};
}

RingContext::RingContext(const ContextHead& facts, std::span<const RankWindows> by_rank, int ranks_per_host)
    : head(facts),
      own_in(by_rank[facts.rank].in),
      own_out(by_rank[facts.rank].out),
      own_for_status(by_rank[facts.rank].for_status),
      link_count(facts.ranks) {
  for (std::uint32_t rank = 0; rank < facts.ranks; ++rank) {
    peers[rank] = {rank, rank, by_rank[rank], {}};
    links[rank] = {nullptr, &peers[rank]};
  }
  if (ranks_per_host > 0) hosts = {ops::internal::HostLayout::kMark, ranks_per_host};
}

}  // namespace tilepod::host
