// The sender's side of the routing: sorts a part's routes by the rank of their expert, and sends each rank its list.
#pragma once

#include "tilepod/ops/moe/routes.hpp"
#include "tilepod/ops/moe/table.hpp"

namespace tilepod::ops::internal {

class Router {
 public:
  AICORE Router(const MoeLaunch& work, __gm__ int32_t* expert_ids, __gm__ uint32_t* weights)
      : work_(work), plan_(work.plan), expert_ids_(expert_ids), weights_(weights) {}

  /// Its stores are complete on return.
  AICORE void route(int64_t part) {
    const Range tokens = work_.part(part);
    counts_.clear(plan_.counts_of_a_part());
    set_flag(PIPE_V, PIPE_S, EVENT_ID0);
    measure_lists(tokens);
    wait_flag(PIPE_V, PIPE_S, EVENT_ID0);
    for (int64_t token = 0; token < tokens.count; ++token) add_routes(part, tokens.first, token);
    set_flag(PIPE_S, PIPE_MTE3, EVENT_ID0);
    wait_flag(PIPE_S, PIPE_MTE3, EVENT_ID0);
    const Peers& peers = work_.links.peers;
    const RouteList list = work_.list(part, peers.rank);
    __gm__ int32_t* counts =
        reinterpret_cast<__gm__ int32_t*>(work_.counts) + (part * peers.ranks + peers.rank) * plan_.counts_pitch();
    for (int step = 1; step <= peers.ranks; ++step) {
      const int rank = (peers.rank + step) % peers.ranks;
      lists_.from(starts_[rank]).store(on_peer(peers, list.words, rank), ends_[rank] - starts_[rank]);
      counts_.from(rank * plan_.counts_pitch()).store(on_peer(peers, counts, rank), plan_.counts_pitch());
    }
    pipe_barrier(PIPE_ALL);
  }

 private:
  static constexpr uint32_t kCountsBytes = (kMostExperts + 8 * kMaxRanks) * sizeof(int32_t);

  /// Gives each list its place, at a multiple of 32 bytes, and its head.
  AICORE void measure_lists(Range tokens) {
    const int64_t topk = plan_.problem.topk;
    for (int rank = 0; rank < plan_.ranks; ++rank) ends_[rank] = 0;
    for (int64_t choice = tokens.first * topk; choice < tokens.end() * topk; ++choice) {
      const int32_t expert = expert_ids_[choice];
      if (expert < -1 || expert >= plan_.problem.experts) complain(choice / topk, expert);
      if (expert >= 0) ++ends_[expert / plan_.own_experts()];
    }
    int32_t start = 0;
    for (int rank = 0; rank < plan_.ranks; ++rank) {
      const int32_t routes = ends_[rank];
      lists_[start] = RouteList::head(tokens.first, routes);
      starts_[rank] = start;
      ends_[rank] = start + 1;
      start += static_cast<int32_t>(round_up(1 + routes, 4));
    }
  }

  AICORE void add_routes(int64_t part, int64_t first_token, int64_t token) {
    const int64_t topk = plan_.problem.topk;
    uint64_t receivers[MoeLaunch::kWordsOfRanks] = {};
    for (int64_t choice = (first_token + token) * topk; choice < (first_token + token + 1) * topk; ++choice) {
      const int32_t expert = expert_ids_[choice];
      if (expert < 0) continue;
      const int64_t rank = expert / plan_.own_experts();
      const int64_t own_expert = expert % plan_.own_experts();
      ++counts_[rank * plan_.counts_pitch() + own_expert];
      lists_[ends_[rank]++] = Route::of(token, own_expert, weights_[choice]).bits;
      receivers[rank / 64] |= uint64_t{1} << rank % 64;
    }
    for (int word = 0; word < MoeLaunch::kWordsOfRanks; ++word) work_.receivers_of(part, token)[word] = receivers[word];
  }

  AICORE __attribute__((noinline)) void complain(int64_t token, int32_t expert) const {
    printf("MoE dispatch: token %lld of rank %d names the expert %d, but there are 0 to %lld, and -1 for none\n",
           static_cast<long long>(token), work_.links.peers.rank, expert,
           static_cast<long long>(plan_.problem.experts - 1));
    trap();
  }

  const MoeLaunch& work_;
  const MoePlan& plan_;
  __gm__ int32_t* expert_ids_;
  __gm__ uint32_t* weights_;
  Table<int32_t> counts_{kFirstTileOffset};
  Table<int64_t> lists_{kFirstTileOffset + kCountsBytes};
  int32_t starts_[kMaxRanks];
  int32_t ends_[kMaxRanks];
};

}  // namespace tilepod::ops::internal
