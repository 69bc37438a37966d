// TNOTIFY, TWAIT and TTEST.
#pragma once

#include "pto/comm/comm_types.hpp"
#include "pto/common/event.hpp"
#include "tilepod/front/comm.hpp"

namespace pto::pto_detail {

template <typename Signals>
constexpr void check_signal() {
  check_writable_strictly<Signals>();
  static_assert(kIsTensor<Signals>, "A signal is a Signal, a Signal2D or a GlobalTensor, not a bare pointer");
  if constexpr (kIsTensor<Signals>) {
    static_assert(tilepod::kIsOneOf<typename Signals::DType, std::int32_t>, "A signal's element type must be int32_t");
  }
}

}  // namespace pto::pto_detail

namespace pto::comm {

template <typename Signals, TILEPOD_EVENTS>
TILEPOD_INLINE void TNOTIFY(pto_detail::Operand<Signals> signal, std::int32_t value, NotifyOp op,
                            pto_detail::Operand<Events>... events) {
  pto_detail::check_signal<Signals>();
  TSYNC(events...);
  tilepod::front::notify(static_cast<std::int32_t*>(signal.describe().data), value, op == NotifyOp::AtomicAdd);
}

template <typename Signals, TILEPOD_EVENTS>
TILEPOD_INLINE void TWAIT(pto_detail::Operand<Signals> signals, std::int32_t value, WaitCmp comparison,
                          pto_detail::Operand<Events>... events) {
  pto_detail::check_signal<Signals>();
  TSYNC(events...);
  tilepod::front::wait(signals.describe(), value, static_cast<tilepod::isa::Comparison>(comparison));
}

template <typename Signals, TILEPOD_EVENTS>
TILEPOD_INLINE bool TTEST(pto_detail::Operand<Signals> signals, std::int32_t value, WaitCmp comparison,
                          pto_detail::Operand<Events>... events) {
  pto_detail::check_signal<Signals>();
  TSYNC(events...);
  return tilepod::front::test(signals.describe(), value, static_cast<tilepod::isa::Comparison>(comparison));
}

}  // namespace pto::comm
