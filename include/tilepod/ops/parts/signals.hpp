// The signal instructions, on plain pointers.
#pragma once

#include <pto/pto-inst.hpp>

#include "tilepod/ops/parts/peers.hpp"

namespace tilepod::ops {

using pto::comm::WaitCmp;

/// Call it before a signal that speaks for this core's loads and stores. A signal can overtake them otherwise.
AICORE OPS_INLINE void finish_transfers() {
  pipe_barrier(PIPE_ALL);
  dsb(DSB_DDR);
}

AICORE OPS_INLINE void set_signal(__gm__ int32_t* word, int32_t value) {
  pto::comm::Signal signal(word);
  pto::comm::TNOTIFY(signal, value, pto::comm::NotifyOp::Set);
}

AICORE OPS_INLINE void add_to_signal(__gm__ int32_t* word, int32_t value) {
  pto::comm::Signal signal(word);
  pto::comm::TNOTIFY(signal, value, pto::comm::NotifyOp::AtomicAdd);
}

namespace internal {

AICORE OPS_INLINE auto signals_at(__gm__ int32_t* word, int count, int pitch) {
  using Shape = pto::Shape<1, 1, 1, pto::DYNAMIC, 1>;
  using Stride = pto::Stride<1, 1, 1, pto::DYNAMIC, 1>;
  return pto::GlobalTensor<int32_t, Shape, Stride>(word, Shape(count), Stride(pitch));
}

}  // namespace internal

/// These two look at `count` signals that lie `pitch` words apart.
AICORE OPS_INLINE bool test_signal(__gm__ int32_t* word, WaitCmp comparison, int32_t value, int count = 1,
                                   int pitch = kSignalWords) {
  auto signals = internal::signals_at(word, count, pitch);
  return pto::comm::TTEST(signals, value, comparison);
}

AICORE OPS_INLINE void await_signal(__gm__ int32_t* word, WaitCmp comparison, int32_t value, int count = 1,
                                    int pitch = kSignalWords) {
  auto signals = internal::signals_at(word, count, pitch);
  pto::comm::TWAIT(signals, value, comparison);
}

}  // namespace tilepod::ops
