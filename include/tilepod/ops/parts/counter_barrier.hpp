// A barrier over the blocks of one launch on one device, through counters in global memory.
#pragma once

#include "tilepod/ops/parts/signals.hpp"

namespace tilepod::ops {

enum class CounterLayout : uint8_t {
  Flat,     // all blocks add to one word and poll it
  Strided,  // each block has a word, 256 bytes from the next, and polls them all
  Tree,     // groups of eight gather at a leader, and the leaders at block 0
};

/// On the 950, words far apart win up to 16 cores. At 32 the sweep over them costs more than sharing one word does.
/// Nothing is published beyond that, where a tree keeps both the contention and the sweep small.
OPS_HOST_AND_DEVICE constexpr CounterLayout best_counter_layout(int64_t blocks) {
  if (blocks <= 16) return CounterLayout::Strided;
  return blocks <= 32 ? CounterLayout::Flat : CounterLayout::Tree;
}

/// Launches follow each other with no clearing, and may differ in blocks and layout.
class CounterBarrier {
  static constexpr int kPitch = 64;
  static constexpr int kFlatCounters = 4;
  static constexpr int kGroup = 8;

 public:
  static constexpr int kMaxBlocks = internal::kMaxBlocks;
  /// Zeroed once.
  static constexpr int kWords = (2 + kFlatCounters + kMaxBlocks / kGroup + 2 * kMaxBlocks) * kPitch;

  AICORE explicit CounterBarrier(__gm__ int32_t* words, CounterLayout layout = best_counter_layout(get_block_num()))
      : passed_(words),
        leaders_(passed_ + kPitch),
        flat_(leaders_ + kPitch),
        groups_(flat_ + kFlatCounters * kPitch),
        slots_(groups_ + kMaxBlocks / kGroup * kPitch),
        layout_(layout),
        round_(ld_dev(passed_, 0)) {}

  AICORE OPS_INLINE void wait() {
    const auto block = static_cast<int32_t>(get_block_idx());
    const auto blocks = static_cast<int32_t>(get_block_num());
    const auto round = static_cast<int32_t>(++round_);
    finish_transfers();
    if (layout_ == CounterLayout::Flat) {
      __gm__ int32_t* counter = flat_ + round_ % kFlatCounters * kPitch;
      add_to_signal(counter, 1);
      await_signal(counter, WaitCmp::EQ, blocks);
    } else if (layout_ == CounterLayout::Strided) {
      // Two sets in turn, so that a fast block cannot overwrite what a slow one has yet to see.
      __gm__ int32_t* slots = slots_ + round_ % 2 * kMaxBlocks * kPitch;
      set_signal(slots + block * kPitch, round);
      await_signal(slots, WaitCmp::EQ, round, blocks, kPitch);
    } else {
      climb_tree(block, blocks);
      if (block != 0) await_signal(passed_, WaitCmp::EQ, round);
    }
    if (block != 0) return;
    // Everyone has left the round before this one, and nobody can reach that counter again without block 0.
    set_signal(flat_ + (round_ - 1) % kFlatCounters * kPitch, 0);
    set_signal(passed_, round);
  }

 private:
  AICORE static OPS_INLINE void collect(__gm__ int32_t* counter, int32_t arrivals) {
    if (arrivals == 0) return;
    await_signal(counter, WaitCmp::GE, arrivals);
    add_to_signal(counter, -arrivals);
  }

  AICORE OPS_INLINE void climb_tree(int32_t block, int32_t blocks) const {
    __gm__ int32_t* group = groups_ + block / kGroup * kPitch;
    if (block % kGroup != 0) return add_to_signal(group, 1);
    collect(group, static_cast<int32_t>(smaller(kGroup, blocks - block) - 1));
    if (block != 0) return add_to_signal(leaders_, 1);
    collect(leaders_, static_cast<int32_t>(ceil_div(blocks, kGroup) - 1));
  }

  __gm__ int32_t* passed_;
  __gm__ int32_t* leaders_;
  __gm__ int32_t* flat_;
  __gm__ int32_t* groups_;
  __gm__ int32_t* slots_;
  CounterLayout layout_;
  uint32_t round_;
};

}  // namespace tilepod::ops
