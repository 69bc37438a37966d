// The flags of a double buffer, or a ring of more sides, between two pipes.
#pragma once

#include <pto/pto-inst.hpp>

#include "tilepod/ops/parts/split.hpp"

namespace tilepod::ops {

/// Each use of a side is claim, fill, publish, take, use, release. A pipe may claim one side ahead of the other pipe.
template <pipe_t kProducer, pipe_t kConsumer, int kSides = 2>
class PingPong {
  static_assert(kSides == 2 || kSides == 4, "PingPong: there are 2 or 4 sides");

 public:
  /// Uses an id for each side from `first_event` on, in both directions between the two pipes.
  AICORE explicit PingPong(int first_event = 0) : first_event_(first_event) {
    for (int side = 0; side < kSides; side += 2) {
      release(side);
      release(side + 1);
    }
  }

  /// Holds the producer until the next side is free, and returns that side.
  AICORE OPS_INLINE int claim() {
    side_ = (side_ + 1) & (kSides - 1);
    wait_flag(kConsumer, kProducer, event(side_));
    return side_;
  }
  AICORE OPS_INLINE void publish(int side) const { set_flag(kProducer, kConsumer, event(side)); }
  AICORE OPS_INLINE void take(int side) const { wait_flag(kProducer, kConsumer, event(side)); }
  AICORE OPS_INLINE void hand_over(int side) const {
    publish(side);
    take(side);
  }
  AICORE OPS_INLINE void release(int side) const { set_flag(kConsumer, kProducer, event(side)); }

  /// Takes back the flags that stand for free sides. A kernel must not end with flags set.
  AICORE OPS_INLINE void finish() {
    for (int side = 0; side < kSides; side += 2) {
      claim();
      claim();
    }
  }

 private:
  AICORE event_t event(int side) const { return static_cast<event_t>(first_event_ + side); }

  int first_event_;
  int side_ = kSides - 1;
};

}  // namespace tilepod::ops
