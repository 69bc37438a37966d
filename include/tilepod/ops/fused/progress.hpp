// How far all ranks have come through a row of tasks, which some cores of each rank take in turn.
#pragma once

#include "tilepod/ops/parts/signals.hpp"

namespace tilepod::ops::internal {

/// In a round, each core does one task. Cores report to heralds on their own device, which tell all ranks.
class Progress {
 public:
  /// A line of L2 takes one signal at a time, and the cores all report at once.
  static constexpr int kLocalPitch = 128;

  /// `rounds` has a signal for each core, and `tasks_done` one for each rank.
  AICORE Progress(const Peers& peers, __gm__ int32_t* rounds, __gm__ int32_t* tasks_done, int cores, int64_t tasks)
      : peers_(peers),
        rounds_(rounds),
        tasks_done_(tasks_done),
        cores_(static_cast<int>(smaller(cores, tasks))),
        tasks_(tasks) {}

  AICORE bool is_last(int64_t task) const { return task + cores_ >= tasks_; }

  /// For this core's tasks up to this one.
  AICORE OPS_INLINE void report(int64_t task) const {
    finish_transfers();
    set_signal(rounds_ + task % cores_ * kLocalPitch,
               is_last(task) ? all_rounds() : static_cast<int32_t>(task / cores_ + 1));
  }

  /// Of this device's cores.
  AICORE OPS_INLINE void await_rounds(int32_t rounds) const {
    await_signal(rounds_, WaitCmp::GE, rounds, cores_, kLocalPitch);
  }

  /// A herald's work for some `ranks`. Its signals wait behind the data on each link in turn, so one speaks for all
  /// that was reported meanwhile.
  template <typename IsReported>
  AICORE void announce(Range ranks, const IsReported& is_reported) const {
    const auto next_after = [&](int32_t rounds) {
      while (!is_reported(rounds)) ++rounds;
      return rounds + 1;
    };
    for (int32_t rounds = 0; rounds < all_rounds();) {
      rounds = next_after(rounds);
      await_rounds(rounds);
      while (rounds < all_rounds() && test_signal(rounds_, WaitCmp::GE, next_after(rounds), cores_, kLocalPitch))
        rounds = next_after(rounds);
      tell(ranks, int64_t{rounds} * cores_);
    }
  }

  /// For the next launch, once the heralds have ended.
  AICORE void forget_reports() const { clear_signals(rounds_, cores_, kLocalPitch); }

  /// For tasks that were done before the launch.
  AICORE void announce_all_at_once(Range ranks) const { tell(ranks, tasks_); }

  /// Returns once all ranks have done the task.
  AICORE OPS_INLINE void await(int64_t task) {
    if (task < tasks_seen_) return;
    await_signal(tasks_done_, WaitCmp::GT, static_cast<int32_t>(task), peers_.ranks);
    tasks_seen_ = tasks_;
    for (int rank = 0; rank < peers_.ranks; ++rank)
      tasks_seen_ = smaller(tasks_seen_, ld_dev(tasks_done_ + rank * kSignalWords, 0));
  }

 private:
  AICORE int32_t all_rounds() const { return static_cast<int32_t>(ceil_div(tasks_, cores_)); }

  AICORE void tell(Range ranks, int64_t tasks) const {
    store_signals(kSignalTileOffset, static_cast<int32_t>(tasks), static_cast<int>(ranks.count), [&](int index) {
      return on_peer(peers_, tasks_done_ + peers_.rank * kSignalWords, static_cast<int>(ranks.first + index));
    });
  }

  const Peers& peers_;
  __gm__ int32_t* rounds_;
  __gm__ int32_t* tasks_done_;
  int cores_;
  int64_t tasks_;
  int64_t tasks_seen_ = 0;
};

}  // namespace tilepod::ops::internal
