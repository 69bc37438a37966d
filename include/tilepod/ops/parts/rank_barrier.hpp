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

  /// A vector core that has 32 spare bytes at `ub_offset` signals all ranks at once, and not one after the other.
  AICORE RankBarrier(const Peers& peers, __gm__ int32_t* signals, int32_t ub_offset = -1)
      : peers_(peers),
        released_(signals),
        arrived_(signals + kSignalWords),
        stamps_(signals + 2 * kSignalWords),
        ub_offset_(ub_offset),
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
    pass(0, true, true, [&](int32_t /*stamp*/) { when_all_are_here(); });
  }

  /// For the end of a kernel: only block 0 stays, which holds the stream just as well.
  AICORE OPS_INLINE void leave() {
    pass(0, true, false, [](int32_t /*stamp*/) {});
  }

  /// As `wait`, and the action is told whether all ranks gave the same low 30 bits of `tag`. If they did not, the
  /// signals are of no further use. Block 0 signals without waiting for the others, unless one `has_worked` yet.
  template <typename Action>
  AICORE OPS_INLINE void compare(uint32_t tag, Action when_all_are_here, bool has_worked = true) {
    pass(tag, has_worked, true,
         [&](int32_t stamp) { when_all_are_here(test_signal(stamps(), WaitCmp::EQ, stamp, peers_.ranks)); });
  }

 private:
  /// Two sets in turn, since a peer may be one round ahead.
  AICORE __gm__ int32_t* stamps() const { return stamps_ + round_ % 2 * kMaxRanks * kSignalWords; }

  template <typename Action>
  AICORE OPS_INLINE void pass(uint32_t tag, bool has_worked, bool holds_all, Action when_all_are_here) {
    // Waiting for a change, not for a greater value, survives the round's wrapping.
    const auto last = static_cast<int32_t>(round_++);
    finish_transfers();
    if (get_block_idx() != 0) {
      add_to_signal(arrived_, 1);
      if (holds_all) await_signal(released_, WaitCmp::NE, last);
      return;
    }
    const auto stamp = static_cast<int32_t>(tag << 2 | round_ % 4);
    const auto others = static_cast<int32_t>(get_block_num() - 1);
    __gm__ int32_t* own = stamps() + peers_.rank * kSignalWords;
    const int32_t stale = ld_dev(own, 0);
    if (!has_worked) signal_ranks(own, stamp);
    if (others > 0) await_signal(arrived_, WaitCmp::GE, others);
    if (has_worked) signal_ranks(own, stamp);
    if (others > 0) add_to_signal(arrived_, -others);
    await_signal(stamps(), WaitCmp::NE, stale, peers_.ranks);
    when_all_are_here(stamp);
    set_signal(released_, static_cast<int32_t>(round_));
  }

  AICORE OPS_INLINE void signal_ranks(__gm__ int32_t* own, int32_t stamp) const {
    if (ub_offset_ >= 0) return store_signal_on_all(ub_offset_, peers_, own, stamp);
    for (int step = 1; step <= peers_.ranks; ++step)
      set_signal(on_peer(peers_, own, (peers_.rank + step) % peers_.ranks), stamp);
  }

  const Peers& peers_;
  __gm__ int32_t* released_;
  __gm__ int32_t* arrived_;
  __gm__ int32_t* stamps_;
  int32_t ub_offset_;
  uint32_t round_;
};

}  // namespace tilepod::ops
