// The two steps that most collectives are made of: reducing what a group of ranks holds, and fetching it.
#pragma once

#include "tilepod/ops/collectives/pieces.hpp"
#include "tilepod/ops/parts/batch_reducer.hpp"

namespace tilepod::ops::internal {

/// Every `stride`-th rank from `first` on. This rank is member `own`.
struct RankGroup {
  const Peers& peers;
  int first;
  int stride;
  int size;
  int own;

  AICORE static RankGroup of_all(const Peers& peers) { return {peers, 0, 1, peers.ranks, peers.rank}; }
  AICORE static RankGroup of_server(const Peers& peers, int ranks_per_server) {
    const int seat = peers.rank % ranks_per_server;
    return {peers, peers.rank - seat, 1, ranks_per_server, seat};
  }
  /// The ranks that have this one's seat in their servers.
  AICORE static RankGroup of_seat(const Peers& peers, int ranks_per_server) {
    return {peers, peers.rank % ranks_per_server, ranks_per_server, peers.ranks / ranks_per_server,
            peers.rank / ranks_per_server};
  }

  template <typename T>
  AICORE __gm__ T* on(int member, __gm__ T* local) const {
    return on_peer(peers, local, first + member * stride);
  }
  template <typename T>
  AICORE Places<T> places(__gm__ T* local) const {
    Places<T> all;
    for (int member = 0; member < size; ++member) all.add(on(member, local));
    return all;
  }
};

template <typename T>
AICORE void reduce_places(ReduceOp reduction, const Places<T>& targets, const Places<T>& sources, int64_t count) {
  BatchReducer<T> reducer(reduction);
  reducer.reduce(targets, sources, count);
  reducer.finish();
}

template <typename T>
struct Fetch {
  __gm__ T* dst;
  __gm__ T* src;
  int64_t count;

  AICORE void run(Range part) const { copy_elements<Transfer::Get>(dst + part.first, src + part.first, part.count); }
};

/// `fetch_of(member)` says what comes from each. The blocks share out the other members' data as one long array, so
/// each stays on one or two links, and none waits behind the others.
template <typename T, typename FetchOf>
AICORE void fetch_from_group(const RankGroup& group, const FetchOf& fetch_of) {
  const Fetch<T> local = fetch_of(group.own);
  // Half of the blocks keep the links busy meanwhile.
  const bool starts_locally = get_block_idx() % 2 == 1;
  if (starts_locally) local.run(block_share_of<T>({0, local.count}));
  int64_t total = 0;
  for (int step = 1; step < group.size; ++step)
    total += round_up(fetch_of((group.own + step) % group.size).count, kShareUnit<T>);
  Range share = block_share_of<T>({0, total});
  for (int step = 1; step < group.size && share.end() > 0; ++step) {
    const Fetch<T> remote = fetch_of((group.own + step) % group.size);
    remote.run(intersect(share, {0, remote.count}));
    share.first -= round_up(remote.count, kShareUnit<T>);
  }
  if (!starts_locally) local.run(block_share_of<T>({0, local.count}));
}

}  // namespace tilepod::ops::internal
