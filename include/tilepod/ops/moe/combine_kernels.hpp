// MoE combine. A rank sums the weighted rows that its experts have for one token, so that a token crosses each link
// once. The token's own rank fetches those sums and adds them, in the order of the ranks.
#pragma once

#include "tilepod/ops/moe/routes.hpp"
#include "tilepod/ops/parts/batch_reducer.hpp"
#include "tilepod/ops/parts/packed.hpp"

namespace tilepod::ops::internal {

struct Combine {
  MoeLaunch moe;
  uint64_t rows;
  uint64_t y;
};

template <typename T>
class Combiner {
 public:
  AICORE explicit Combiner(const Combine& work)
      : work_(work), moe_(work.moe), plan_(work.moe.plan), peers_(work.moe.links.peers) {}

  AICORE void sum_for(int64_t part, int owner) {
    const RouteList list = moe_.list(part, owner);
    const int64_t hidden = plan_.problem.hidden;
    Places<T> rows;
    float weights[kMostTopk];
    list.for_each_token(
        [&](Route route, int64_t number) {
          weights[rows.count] = route.weight();
          rows.add(reinterpret_cast<__gm__ T*>(work_.rows) + list.rows[number] * hidden);
        },
        [&](int64_t token) {
          reducer_.reduce(Places<T>(sum_in_outbox(part, owner, token)), rows, hidden, weights);
          rows.count = 0;
        });
    reducer_.flush();
  }

  /// The blocks `among` share out the part's tokens, in slabs. `turn` goes on from part to part.
  AICORE void fetch_sums(int64_t part, int64_t among, int64_t& turn) {
    constexpr int64_t kSlab = BatchReducer<T>::kRows * BatchReducer<T>::kCols;
    const int64_t hidden = plan_.problem.hidden;
    const int64_t slabs = ceil_div(hidden, kSlab);
    const Range tokens = moe_.part(part);
    for (; turn < tokens.count * slabs; turn += among) {
      const int64_t token = turn / slabs;
      const Range cols = intersect({turn % slabs * kSlab, kSlab}, {0, hidden});
      Places<T> sums;
      for (int word = 0; word * 64 < peers_.ranks; ++word) {
        for (uint64_t left = moe_.receivers_of(part, token)[word]; left != 0; left &= left - 1) {
          sums.add(
              on_peer(peers_, sum_in_outbox(part, peers_.rank, token) + cols.first, word * 64 + __builtin_ctzll(left)));
        }
      }
      __gm__ T* result = reinterpret_cast<__gm__ T*>(work_.y) + (tokens.first + token) * hidden + cols.first;
      reducer_.reduce(Places<T>(result), sums, cols.count);
    }
    turn -= tokens.count * slabs;
  }

  AICORE void finish() { reducer_.finish(); }

 private:
  AICORE __gm__ T* sum_in_outbox(int64_t part, int owner, int64_t token) const {
    const int64_t row = (part % plan_.slots * peers_.ranks + owner) * plan_.part_tokens() + token;
    return reinterpret_cast<__gm__ T*>(moe_.outbox + row * plan_.row_pitch(sizeof(T)));
  }

  const Combine& work_;
  const MoeLaunch& moe_;
  const MoePlan& plan_;
  const Peers& peers_;
  BatchReducer<T> reducer_;
};

/// All blocks sum, and after one barrier all fetch.
template <typename T>
__global__ __vector__ AICORE void moe_combine_at_once(Packed<Combine> packed) {
  const MoeLaunch& moe = packed.get().moe;
  const MoePlan& plan = moe.plan;
  const Agreement agreement(moe.links, moe.call);
  RankBarrier barrier = barrier_of(moe.links);
  if (moe.meets_first) agreement.meet(barrier, false);
  Combiner<T> combiner(packed.get());
  for (int64_t list = get_block_idx(); list < plan.lists(); list += get_block_num())
    combiner.sum_for(list / plan.ranks, static_cast<int>(list % plan.ranks));
  agreement.meet(barrier);
  int64_t turn = get_block_idx();
  for (int64_t part = 0; part < plan.parts; ++part) combiner.fetch_sums(part, get_block_num(), turn);
  combiner.finish();
}

/// Some blocks sum part after part into a ring of slots, while the others fetch. A signal holds a part's number plus 1.
template <typename T>
class CombineStream {
 public:
  AICORE explicit CombineStream(const Combine& work)
      : moe_(work.moe),
        plan_(work.moe.plan),
        peers_(work.moe.links.peers),
        fetchers_(static_cast<int>(get_block_num()) - plan_.senders()),
        combiner_(work) {}

  OPS_HOST_AND_DEVICE static int64_t signals_for(const MoePlan& plan) {
    return (plan.slots + 1) * plan.ranks + plan.blocks;
  }

  /// Peers signal only after the ranks have met.
  AICORE void clear() const {
    const Range own = split_evenly(signals_for(plan_), get_block_num(), get_block_idx());
    clear_signals(signal(own.first), static_cast<int>(own.count));
  }

  AICORE void run() {
    get_block_idx() < fetchers_ ? fetch(static_cast<int>(get_block_idx())) : send(get_block_idx() - fetchers_);
    combiner_.finish();
  }

 private:
  AICORE __gm__ int32_t* signal(int64_t number) const {
    return reinterpret_cast<__gm__ int32_t*>(moe_.signals) + number * kSignalWords;
  }
  /// The last part that each rank has summed into that part's slot.
  AICORE __gm__ int32_t* summed(int64_t part, int rank) const {
    return signal(part % plan_.slots * peers_.ranks + rank);
  }
  /// The last part that each rank has fetched from here.
  AICORE __gm__ int32_t* freed(int rank) const { return signal(plan_.slots * peers_.ranks + rank); }
  /// The last part that each of this rank's blocks has fetched.
  AICORE __gm__ int32_t* fetched(int fetcher) const { return freed(peers_.ranks + fetcher); }

  AICORE void send(int64_t sender) {
    for (int64_t list = sender; list < plan_.lists(); list += plan_.senders()) {
      const int64_t part = list / peers_.ranks;
      const auto owner = static_cast<int>(list % peers_.ranks);
      if (part >= plan_.slots) await_signal(freed(owner), WaitCmp::GE, static_cast<int32_t>(part - plan_.slots + 1));
      combiner_.sum_for(part, owner);
      finish_transfers();
      set_signal(on_peer(peers_, summed(part, peers_.rank), owner), static_cast<int32_t>(part + 1));
    }
  }

  AICORE void fetch(int fetcher) {
    int64_t turn = fetcher;
    for (int32_t part = 0; part < plan_.parts; ++part) {
      await_signal(summed(part, 0), WaitCmp::GE, part + 1, peers_.ranks);
      combiner_.fetch_sums(part, fetchers_, turn);
      // Nobody waits for the last slots, and a signal must not arrive after the next launch has cleared it.
      if (part < plan_.parts - plan_.slots) {
        finish_transfers();
        set_signal(fetched(fetcher), part + 1);
      }
      if (fetcher == 0 && part > 0 && part <= plan_.parts - plan_.slots) free_slot(part - 1);
    }
  }

  /// It lags a part behind, by when the other blocks are through.
  AICORE void free_slot(int32_t part) const {
    await_signal(fetched(0), WaitCmp::GE, part + 1, fetchers_);
    store_signal_on_all(kSignalTileOffset, peers_, freed(peers_.rank), part + 1);
  }

  const MoeLaunch& moe_;
  const MoePlan& plan_;
  const Peers& peers_;
  int fetchers_;
  Combiner<T> combiner_;
};

template <typename T>
__global__ __vector__ AICORE void moe_combine_streamed(Packed<Combine> packed) {
  const MoeLaunch& moe = packed.get().moe;
  RankBarrier barrier = barrier_of(moe.links);
  CombineStream<T> stream(packed.get());
  stream.clear();
  Agreement(moe.links, moe.call).meet(barrier);
  stream.run();
}

}  // namespace tilepod::ops::internal
