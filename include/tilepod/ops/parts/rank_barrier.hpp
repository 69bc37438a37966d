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
        stamps_(signals + 2 * kSignalWords),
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
    compare(0, [&](bool /*all_agree*/) { when_all_are_here(); });
  }

  /// The same, and the action is told whether all ranks gave the same low 30 bits of `tag`. If they did not, the
  /// signals are of no further use.
  template <typename Action>
  AICORE OPS_INLINE void compare(uint32_t tag, Action when_all_are_here) {
    // Waiting for a change, not for a greater value, survives the round's wrapping.
    const auto last = static_cast<int32_t>(round_++);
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
    when_all_are_here(meet_ranks(static_cast<int32_t>(tag << 2 | round_ % 4)));
    set_signal(released_, static_cast<int32_t>(round_));
  }

 private:
  AICORE OPS_INLINE bool meet_ranks(int32_t stamp) const {
    const int rank = peers_.rank;
    const int ranks = peers_.ranks;
    // Two sets in turn, since a peer may be one round ahead.
    __gm__ int32_t* stamps = stamps_ + round_ % 2 * kMaxRanks * kSignalWords;
    __gm__ int32_t* own = stamps + rank * kSignalWords;
    const int32_t stale = ld_dev(own, 0);
    for (int step = 1; step <= ranks; ++step) set_signal(on_peer(peers_, own, (rank + step) % ranks), stamp);
    await_signal(stamps, WaitCmp::NE, stale, ranks);
    return test_signal(stamps, WaitCmp::EQ, stamp, ranks);
  }

  const Peers& peers_;
  __gm__ int32_t* released_;
  __gm__ int32_t* arrived_;
  __gm__ int32_t* stamps_;
  uint32_t round_;
};

}  // namespace tilepod::ops
