// The all-to-all in which each pair of ranks has its own count. A rank tells each peer where its bytes lie, and the
// peer fetches them.
#pragma once

#include "tilepod/ops/collectives/groups.hpp"

namespace tilepod::ops::internal {

struct UnevenExchange {
  Links links;
  Call call;
  uint64_t src;
  uint64_t dst;
  bool has_elements;  // else messages count bytes
  int64_t unit_bytes;
  int64_t slot_bytes;     // of the staging room for each peer
  int64_t src_in_window;  // its offset, or -1 if it is staged
  Range sent[kMaxRanks];  // in bytes
  Range received[kMaxRanks];
};

class UnevenRounds {
 public:
  AICORE explicit UnevenRounds(const UnevenExchange& work) : work_(work), peers_(work.links.peers) {}

  AICORE void run() {
    RankBarrier barrier = barrier_of(work_.links);
    tell_peers();
    stage(0);
    Agreement(work_.links, work_.call).meet(barrier);
    const int64_t rounds = read_notices();
    for (int64_t round = 0; round < rounds; ++round) {
      if (round > 0) {
        stage(round);
        barrier.wait();
      }
      fetch(round);
    }
    barrier.leave();
  }

 private:
  /// What a sender leaves in each receiver's window.
  enum Notice : uint8_t { kBytes, kPlace, kRounds, kNoticeWords };

  AICORE __gm__ int64_t* notice_from(int rank) const {
    return reinterpret_cast<__gm__ int64_t*>(work_.links.calls) + rank * kCallFields;
  }
  AICORE __gm__ uint8_t* slot_for(int rank, int64_t round) const {
    const Links& links = work_.links;
    return reinterpret_cast<__gm__ uint8_t*>(links.staging + round % 2 * links.staging_half_bytes +
                                             rank * work_.slot_bytes);
  }
  AICORE Range part_of(int64_t bytes, int64_t round) const {
    return intersect({round * work_.slot_bytes, work_.slot_bytes}, {0, bytes});
  }

  AICORE void tell_peers() const {
    int64_t rounds = 1;
    for (int peer = 0; work_.src_in_window < 0 && peer < peers_.ranks; ++peer) {
      if (peer != peers_.rank) rounds = larger(rounds, ceil_div(work_.sent[peer].count, work_.slot_bytes));
    }
    VecTile<int64_t, 1, 4> tile(1, kNoticeWords);
    pto::TASSIGN(tile, 0);
    for (auto peer = static_cast<int>(get_block_idx()); peer < peers_.ranks;
         peer += static_cast<int>(get_block_num())) {
      tile.SetValue(kBytes, work_.sent[peer].count);
      tile.SetValue(kPlace, work_.src_in_window < 0 ? -1 : work_.src_in_window + work_.sent[peer].first);
      tile.SetValue(kRounds, rounds);
      set_flag(PIPE_S, PIPE_MTE3, EVENT_ID0);
      wait_flag(PIPE_S, PIPE_MTE3, EVENT_ID0);
      Rows<int64_t> notice = row_at(on_peer(peers_, notice_from(peers_.rank), peer), kNoticeWords);
      pto::TSTORE(notice, tile);
      set_flag(PIPE_MTE3, PIPE_S, EVENT_ID0);
      wait_flag(PIPE_MTE3, PIPE_S, EVENT_ID0);
    }
  }

  /// Returns the most rounds that any rank needs, or none if the counts do not match.
  AICORE int64_t read_notices() {
    int64_t rounds = 1;
    for (int peer = 0; peer < peers_.ranks; ++peer) {
      const int64_t bytes = notice_from(peer)[kBytes];
      if (bytes != work_.received[peer].count) return complain(peer, bytes), 0;
      places_[peer] = notice_from(peer)[kPlace];
      rounds = larger(rounds, notice_from(peer)[kRounds]);
    }
    return rounds;
  }

  AICORE void complain(int peer, int64_t bytes) const {
    if (get_block_idx() != 0) return;
    printf("AllToAllV: rank %d sends %lld %s to rank %d, which receives %lld from it\n", peer,
           static_cast<long long>(bytes / work_.unit_bytes), work_.has_elements ? "elements" : "bytes", peers_.rank,
           static_cast<long long>(work_.received[peer].count / work_.unit_bytes));
    trap();
  }

  AICORE void stage(int64_t round) const {
    if (work_.src_in_window >= 0) return;
    fetch_from_group<uint8_t>(RankGroup::of_all(peers_), [&](int peer) {
      const Range part = part_of(peer == peers_.rank ? 0 : work_.sent[peer].count, round);
      return Fetch<uint8_t>{slot_for(peer, round), source(peer) + part.first, part.count};
    });
  }

  AICORE __gm__ uint8_t* source(int peer) const {
    return reinterpret_cast<__gm__ uint8_t*>(work_.src) + work_.sent[peer].first;
  }

  AICORE void fetch(int64_t round) const {
    fetch_from_group<uint8_t>(RankGroup::of_all(peers_), [&](int peer) {
      const Range whole = work_.received[peer];
      __gm__ uint8_t* dst = reinterpret_cast<__gm__ uint8_t*>(work_.dst) + whole.first;
      if (peer != peers_.rank && places_[peer] < 0) {
        const Range part = part_of(whole.count, round);
        return Fetch<uint8_t>{dst + part.first, on_peer(peers_, slot_for(peers_.rank, round), peer), part.count};
      }
      auto* there = reinterpret_cast<__gm__ uint8_t*>(peers_.windows[peer] + places_[peer]);
      return Fetch<uint8_t>{dst, peer == peers_.rank ? source(peer) : there, round == 0 ? whole.count : 0};
    });
  }

  const UnevenExchange& work_;
  const Peers& peers_;
  int64_t places_[kMaxRanks];
};

template <typename Byte>
__global__ __vector__ AICORE void uneven_all_to_all(UnevenExchange work) {
  UnevenRounds(work).run();
}

}  // namespace tilepod::ops::internal
