// A barrier over all blocks of a launch on all ranks.
#pragma once

#include "tilepod/ops/parts/signals.hpp"

namespace tilepod::ops {

/// Only block 0 signals across ranks; the others wait on a local flag. The round is kept in the signals, so launches
/// follow each other with no clearing and may differ in their blocks. All blocks must fit on the chip at once.
class RankBarrier {
 public:
  /// Zeroed once, at the same place in every window.
  static constexpr int kWords = internal::kRankBarrierWords;

  AICORE RankBarrier(const Peers& peers, __gm__ int32_t* signals)
      : peers_(peers),
        released_(signals),
        arrived_(signals + kSignalWords),
        rounds_of_ranks_(signals + 2 * kSignalWords),
        round_(ld_dev(released_, 0)) {}

  /// How many times these signals have been passed, modulo 2^32.
  AICORE uint32_t round() const { return round_; }

  /// What any block has loaded or stored before is then complete for all.
  AICORE OPS_INLINE void wait() {
    wait([] {});
  }

  /// Block 0 calls `when_all_are_here` before it releases the rank's other blocks.
  template <typename Action>
  AICORE OPS_INLINE void wait(Action when_all_are_here) {
    // Waiting for a change, not for a greater value, survives the round's wrapping.
    const auto last = static_cast<int32_t>(round_);
    const auto next = static_cast<int32_t>(++round_);
    finish_transfers();
    if (get_block_idx() != 0) {
      add_to_signal(arrived_, 1);
      await_signal(released_, WaitCmp::NE, last);
      return;
    }
    if (const auto others = static_cast<int32_t>(get_block_num() - 1); others > 0) {
      await_signal(arrived_, WaitCmp::GE, others);
      add_to_signal(arrived_, -others);
    }
    for (int step = 1; step <= peers_.ranks; ++step) {
      const int peer = (peers_.rank + step) % peers_.ranks;
      set_signal(on_peer(peers_, rounds_of_ranks_ + peers_.rank * kSignalWords, peer), next);
    }
    await_signal(rounds_of_ranks_, WaitCmp::NE, last, peers_.ranks);
    when_all_are_here();
    set_signal(released_, next);
  }

 private:
  const Peers& peers_;
  __gm__ int32_t* released_;
  __gm__ int32_t* arrived_;
  __gm__ int32_t* rounds_of_ranks_;
  uint32_t round_;
};

}  // namespace tilepod::ops
