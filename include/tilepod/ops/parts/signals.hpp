// The signal instructions, on plain pointers.
#pragma once

#include <pto/pto-inst.hpp>

#include "tilepod/ops/parts/peers.hpp"
#include "tilepod/ops/parts/views.hpp"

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

/// Sets the signals `place_of(0)` to `place_of(count - 1)` from a vector core, through 32 bytes of UB. A TNOTIFY holds
/// the core for a round trip, and these stores all travel at once. They may still be in flight on return.
template <typename PlaceOf>
AICORE OPS_INLINE void store_signals(uint32_t ub_offset, int32_t value, int count, const PlaceOf& place_of) {
  VecTile<int32_t, 1, 8> tile(1, 1);
  pto::TASSIGN(tile, ub_offset);
  set_flag(PIPE_MTE3, PIPE_S, EVENT_ID0);
  wait_flag(PIPE_MTE3, PIPE_S, EVENT_ID0);
  tile.SetValue(0, value);
  set_flag(PIPE_S, PIPE_MTE3, EVENT_ID0);
  wait_flag(PIPE_S, PIPE_MTE3, EVENT_ID0);
  for (int index = 0; index < count; ++index) {
    Rows<int32_t> word = row_at<int32_t>(place_of(index), 1);
    pto::TSTORE(word, tile);
  }
}

/// The same for one word in the windows of all ranks.
AICORE OPS_INLINE void store_signal_on_all(uint32_t ub_offset, const Peers& peers, __gm__ int32_t* word,
                                           int32_t value) {
  store_signals(ub_offset, value, peers.ranks,
                [&](int step) { return on_peer(peers, word, (peers.rank + 1 + step) % peers.ranks); });
}

namespace internal {

/// The operators' place in UB for such stores, below their tiles.
constexpr uint32_t kSignalTileOffset = 256;

AICORE OPS_INLINE void clear_signals(__gm__ int32_t* word, int count, int pitch = kSignalWords) {
  store_signals(kSignalTileOffset, 0, count, [&](int index) { return word + index * pitch; });
}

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
