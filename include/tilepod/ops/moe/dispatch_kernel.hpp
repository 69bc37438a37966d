// MoE dispatch. A rank stages its tokens in the window and sends each rank the routes to its experts. After one barrier
// a receiver works out each route's row, fetches each token once, and stores it to all of its rows.
#pragma once

#include "tilepod/ops/moe/quantiser.hpp"
#include "tilepod/ops/moe/router.hpp"
#include "tilepod/ops/parts/mover.hpp"
#include "tilepod/ops/parts/packed.hpp"

namespace tilepod::ops::internal {

struct Dispatch {
  MoeLaunch moe;
  uint64_t x;
  uint64_t x_scales;  // of tokens that are int8 already
  uint64_t expert_ids;
  uint64_t weights;
  uint64_t rows;
  uint64_t scales;
  uint64_t counts;
};

/// A tile holds the longest row of int8 with its scale.
template <typename T, typename Target = RowsTarget<T>>
using RowMover = Mover<T, 1, kMostHidden + 512, Target>;

/// The rows that get some columns of one token.
template <typename Sent>
struct TokenTarget {
  const Dispatch* work;
  Range cols;
  int count;
  int32_t rows[kMostTopk];

  template <typename Store>
  AICORE void take(const Store& store) const {
    const MoePlan& plan = work->moe.plan;
    for (int index = 0; index < count; ++index) {
      store(row_at(reinterpret_cast<__gm__ Sent*>(work->rows) + rows[index] * plan.problem.hidden + cols.first,
                   cols.count),
            0);
      if constexpr (sizeof(Sent) == 1) {
        auto* scale = reinterpret_cast<__gm__ Sent*>(work->scales + rows[index] * sizeof(float));
        store(row_at(scale, sizeof(float)), plan.scale_offset());
      }
    }
  }
};

template <typename Given, typename Sent>
AICORE void stage_tokens(const Dispatch& work, Range tokens) {
  const MoePlan& plan = work.moe.plan;
  const int64_t hidden = plan.problem.hidden;
  std::conditional_t<std::is_same_v<Given, Sent>, RowMover<Sent>, Quantiser<Given>> stager;
  for (int64_t token = tokens.first; token < tokens.end(); ++token) {
    __gm__ Given* row = reinterpret_cast<__gm__ Given*>(work.x) + token * hidden;
    auto* staged = reinterpret_cast<__gm__ Sent*>(work.moe.staged + token * plan.row_pitch(sizeof(Sent)));
    if constexpr (!std::is_same_v<Given, Sent>) {
      stager.quantise(staged, reinterpret_cast<__gm__ float*>(staged + plan.scale_offset()), row, hidden);
    } else {
      stager.copy(staged, row, hidden);
    }
    if constexpr (sizeof(Given) == 1) {
      auto* scale = reinterpret_cast<__gm__ Sent*>(work.x_scales + token * sizeof(float));
      stager.copy(staged + plan.scale_offset(), scale, sizeof(float));
    }
  }
  stager.finish();
}

/// The rows lie in the order of their expert, then of their sender, and then of the sender's tokens.
template <typename Sent>
class Receiver {
 public:
  AICORE explicit Receiver(const Dispatch& work)
      : work_(work),
        plan_(work.moe.plan),
        before_sender_(before_part_.from((plan_.parts + 1) * plan_.counts_of_a_part())),
        before_expert_(before_sender_.from(plan_.counts_of_a_part() + plan_.counts_pitch())) {}

  /// Returns whether the rows fit.
  AICORE bool place_rows() const {
    const int64_t pitch = plan_.counts_pitch();
    const int64_t each = plan_.counts_of_a_part();
    before_part_.from(each).load(reinterpret_cast<__gm__ int32_t*>(work_.moe.counts), plan_.parts * each);
    before_part_.clear(each);
    before_sender_.clear(pitch);
    pipe_barrier(PIPE_ALL);
    for (int64_t part = 2; part <= plan_.parts; ++part) {
      const Table<int32_t> sums = before_part_.from(part * each);
      sums.take_sum(sums, before_part_.from((part - 1) * each), each);
    }
    for (int sender = 0; sender < plan_.ranks; ++sender) {
      before_sender_.from((sender + 1) * pitch)
          .take_sum(before_sender_.from(sender * pitch), before_part_.from(plan_.parts * each + sender * pitch), pitch);
    }
    pipe_barrier(PIPE_ALL);
    const Table<int32_t> totals = before_sender_.from(each);
    int64_t rows = 0;
    for (int64_t expert = 0; expert < plan_.own_experts(); ++expert) {
      before_expert_[expert] = static_cast<int32_t>(rows);
      rows += totals[expert];
    }
    if (get_block_idx() != 0) return rows <= plan_.problem.capacity;
    if (rows > plan_.problem.capacity) complain(rows);
    totals.store(reinterpret_cast<__gm__ int32_t*>(work_.counts), plan_.own_experts());
    return true;
  }

  /// A block stays with one sender if the blocks are a multiple of the ranks.
  AICORE void fetch_lists() {
    const Peers& peers = work_.moe.links.peers;
    for (int64_t number = get_block_idx(); number < plan_.lists(); number += get_block_num())
      fetch_list(number / peers.ranks, static_cast<int>((peers.rank + number) % peers.ranks));
    mover_.finish();
  }

 private:
  AICORE void fetch_list(int64_t part, int sender) {
    const RouteList list = work_.moe.list(part, sender);
    const Table<int32_t> earlier_senders = before_sender_.from(sender * plan_.counts_pitch());
    const Table<int32_t> cursors = before_part_.from(part * plan_.counts_of_a_part() + sender * plan_.counts_pitch());
    const int64_t first_token = list.first_token();
    TokenTarget<Sent> target{&work_, {}, 0, {}};
    list.for_each_token(
        [&](Route route, int64_t number) {
          const int64_t expert = route.own_expert();
          list.rows[number] = target.rows[target.count++] =
              before_expert_[expert] + earlier_senders[expert] + cursors[expert]++;
        },
        [&](int64_t token) {
          fetch_token(sender, first_token + token, target);
          target.count = 0;
        });
  }

  AICORE void fetch_token(int sender, int64_t token, TokenTarget<Sent>& target) {
    constexpr int64_t kSlab = kMostHidden / sizeof(Sent);
    const int64_t hidden = plan_.problem.hidden;
    auto* staged = reinterpret_cast<__gm__ Sent*>(work_.moe.staged + token * plan_.row_pitch(sizeof(Sent)));
    __gm__ Sent* there = on_peer(work_.moe.links.peers, staged, sender);
    for (int64_t first = 0; first < hidden; first += kSlab) {
      target.cols = {first, smaller(kSlab, hidden - first)};
      const int64_t loaded = sizeof(Sent) == 1 ? plan_.scale_offset() + int64_t{sizeof(float)} : target.cols.count;
      mover_.pass(row_at(there + first, loaded), target);
    }
  }

  AICORE __attribute__((noinline)) void complain(int64_t rows) const {
    printf("MoE dispatch: the experts of rank %d get %lld rows, but its capacity is %lld\n", work_.moe.links.peers.rank,
           static_cast<long long>(rows), static_cast<long long>(plan_.problem.capacity));
    trap();
  }

  const Dispatch& work_;
  const MoePlan& plan_;
  RowMover<Sent, TokenTarget<Sent>> mover_;
  // For each expert: the rows from a sender's earlier parts, from earlier senders, and of earlier experts.
  Table<int32_t> before_part_{RowMover<Sent>::kEndInUb};
  Table<int32_t> before_sender_;
  Table<int32_t> before_expert_;

  static_assert(RowMover<Sent>::kEndInUb + kMostCounts * sizeof(int32_t) <= kUbBytes);
};

template <typename Given, typename Sent>
__global__ __vector__ AICORE void moe_dispatch(Packed<Dispatch> packed) {
  const Dispatch& work = packed.get();
  const MoeLaunch& moe = work.moe;
  const int64_t parts = moe.plan.parts;
  const int64_t blocks = get_block_num();
  const Agreement agreement(moe.links, moe.call);
  RankBarrier barrier = barrier_of(moe.links);
  if (moe.meets_first) agreement.meet(barrier, false);

  Router router(moe, reinterpret_cast<__gm__ int32_t*>(work.expert_ids),
                reinterpret_cast<__gm__ uint32_t*>(work.weights));
  for (int64_t part = get_block_idx(); part < parts; part += blocks) router.route(part);
  // Where few blocks route, the others stage meanwhile.
  const int64_t routers = 2 * parts <= blocks ? parts : 0;
  if (get_block_idx() >= routers)
    stage_tokens<Given, Sent>(work, split_evenly(moe.tokens, blocks - routers, blocks - 1 - get_block_idx()));
  agreement.meet(barrier);

  Receiver<Sent> receiver(work);
  if (receiver.place_rows()) receiver.fetch_lists();
}

}  // namespace tilepod::ops::internal
