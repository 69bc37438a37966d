// A queue by which one core tells another on its device which pieces of work are ready.
#pragma once

#include "tilepod/ops/parts/signals.hpp"

namespace tilepod::ops {

/// The queue's memory, zeroed once. Its counts go on from launch to launch.
struct ReadyQueue {
  __gm__ int32_t* words;
  uint32_t capacity;  // a power of two

  OPS_HOST_AND_DEVICE static constexpr int64_t words_for(uint32_t capacity) {
    return 2 * kSignalWords + round_up(capacity, kSignalWords);
  }

  AICORE __gm__ int32_t* pushed() const { return words; }
  AICORE __gm__ int32_t* popped() const { return words + kSignalWords; }
  AICORE __gm__ int32_t* slot(uint32_t position) const { return words + 2 * kSignalWords + position % capacity; }
};

class QueueProducer {
 public:
  AICORE explicit QueueProducer(ReadyQueue queue) : queue_(queue), pushed_(ld_dev(queue.pushed(), 0)) {}

  /// Whoever pops the item sees all that this core has stored. Waits while the queue is full.
  AICORE OPS_INLINE void push(int32_t item) {
    await_signal(queue_.popped(), WaitCmp::NE, static_cast<int32_t>(pushed_ - queue_.capacity));
    st_dev(item, queue_.slot(pushed_), 0);
    finish_transfers();
    set_signal(queue_.pushed(), static_cast<int32_t>(++pushed_));
  }

 private:
  ReadyQueue queue_;
  uint32_t pushed_;
};

class QueueConsumer {
 public:
  QueueConsumer() = default;
  AICORE explicit QueueConsumer(ReadyQueue queue) : queue_(queue), popped_(ld_dev(queue.popped(), 0)) {}

  /// Never waits, so that the core can do other work meanwhile.
  AICORE OPS_INLINE bool try_pop(int32_t& item) {
    if (!test_signal(queue_.pushed(), WaitCmp::NE, static_cast<int32_t>(popped_))) return false;
    item = ld_dev(queue_.slot(popped_), 0);
    set_signal(queue_.popped(), static_cast<int32_t>(++popped_));
    return true;
  }

 private:
  ReadyQueue queue_;
  uint32_t popped_;
};

}  // namespace tilepod::ops
