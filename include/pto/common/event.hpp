// Events: flags between pipes, named by the instructions at their two ends.
#pragma once

#include "pto/common/type.hpp"
#include "tilepod/front/vector.hpp"
#include "tilepod/prelude.hpp"

namespace pto {

// The low byte of each value is the pipe that runs the instruction.
#define TILEPOD_ON(pipe) (__LINE__ << 8 | static_cast<int>(::tilepod::isa::Pipe::pipe))
#define TILEPOD_VECTOR_OP(name, pipe, ...) \
  name = (static_cast<int>(::tilepod::front::VectorOp::name) + 1) << 20 | TILEPOD_ON(pipe),
enum class Op {
  SCALAR = TILEPOD_ON(S),
  VECTOR = TILEPOD_ON(V),
  TRESHAPE = TILEPOD_ON(S),
  TEXPANDS_MAT = TILEPOD_ON(Mte2),
  TFILLPAD_VEC = TILEPOD_ON(V),
  TFILLPAD_MAT = TILEPOD_ON(Mte2),
  TMOV_V2V = TILEPOD_ON(V),
  TMATMUL = TILEPOD_ON(M),
  TMOV_M2L = TILEPOD_ON(Mte1),
  TMOV_M2R = TILEPOD_ON(Mte1),
  TMOV_M2B = TILEPOD_ON(Mte1),
  TEXTRACT_M2LR = TILEPOD_ON(Mte1),
  TLOAD = TILEPOD_ON(Mte2),
  TPREFETCH = TILEPOD_ON(Mte2),
  TGEMV = TILEPOD_ON(M),
  TMATMUL_MX = TILEPOD_ON(M),
  TIMG2COL = TILEPOD_ON(Mte1),
  TEXTRACT_A2M = TILEPOD_ON(Fix),
  TINSERT_A2M = TILEPOD_ON(Fix),
  TSTORE_VEC = TILEPOD_ON(Mte3),
  TSTORE_MAT = TILEPOD_ON(Mte3),
  TSTORE_ACC = TILEPOD_ON(Fix),
  TMOV_A2M = TILEPOD_ON(Fix),
  TMOV_A2V = TILEPOD_ON(Fix),
  TMOV_V2M = TILEPOD_ON(Fix),
  TMOV_M2S = TILEPOD_ON(Fix),
  TILEPOD_VECTOR_INSTRUCTIONS(TILEPOD_VECTOR_OP)
};
#undef TILEPOD_VECTOR_OP
#undef TILEPOD_ON

/// What an instruction returns. Assigning it to an Event records that event.
struct RecordEvent {};

namespace pto_detail {

constexpr tilepod::isa::Pipe pipe_of(Op op) { return static_cast<tilepod::isa::Pipe>(static_cast<int>(op) & 0xff); }

constexpr bool a5_has_barrier(tilepod::isa::Pipe pipe) {
  return pipe == tilepod::isa::Pipe::Mte2 || pipe == tilepod::isa::Pipe::Mte3;
}

}  // namespace pto_detail

template <Op kSource, Op kDestination, bool kAutoToken = true, event_t kId = EVENT_ID0>
class Event {
  static constexpr auto kFrom = pto_detail::pipe_of(kSource);
  static constexpr auto kTo = pto_detail::pipe_of(kDestination);

 public:
  TILEPOD_INLINE Event() : id_(kAutoToken && kFrom != kTo ? ::draw_event_id(pipe_t(kFrom), pipe_t(kTo)) : kId) {}
  TILEPOD_INLINE Event(RecordEvent /*done*/) : Event() { Record(); }
  TILEPOD_INLINE Event& operator=(RecordEvent /*done*/) {
    Record();
    return *this;
  }

  TILEPOD_INLINE void Init() const { Record(); }
  TILEPOD_INLINE void Record() const {
    if constexpr (kFrom != kTo && !pto_detail::kIsAutomatic) ::set_flag(pipe_t(kFrom), pipe_t(kTo), id_);
  }
  TILEPOD_INLINE void Wait() const {
    if constexpr (pto_detail::kIsAutomatic) {
      return;
    } else if constexpr (kFrom != kTo) {
      ::wait_flag(pipe_t(kFrom), pipe_t(kTo), id_);
    } else if constexpr (kFrom != tilepod::isa::Pipe::S && (!pto_detail::kIsA5 || pto_detail::a5_has_barrier(kFrom))) {
      ::pipe_barrier(pipe_t(kFrom));
    }
  }

  /// An event from one kind of core to the other travels on this cross-core flag. Any other ignores it.
  template <int kFlag>
  TILEPOD_INLINE void Record() const {
    if constexpr (!kJoinsCores) {
      Record();
    } else if constexpr (!pto_detail::kIsA5) {
      ::ffts_cross_core_sync(pipe_t(kFrom), 1U | 2U << 4 | kFlag << 8);
    } else {
      ::set_intra_block(pipe_t(kFrom), kFlag);
      if (kSource == Op::TMOV_A2V) ::set_intra_block(pipe_t(kFrom), kFlag + 16);
    }
  }
  template <int kFlag>
  TILEPOD_INLINE void Init() const {
    Record<kFlag>();
  }
  template <int kFlag>
  TILEPOD_INLINE void Wait() const {
    if constexpr (!kJoinsCores) {
      Wait();
    } else if constexpr (!pto_detail::kIsA5) {
      ::wait_flag_dev(kFlag);
    } else {
      ::wait_intra_block(pipe_t(kTo), kFlag);
      if (kSource == Op::TMOV_V2M) ::wait_intra_block(pipe_t(kTo), kFlag + 16);
    }
  }

 private:
  static constexpr bool kJoinsCores = (kSource == Op::TMOV_A2V && kTo == tilepod::isa::Pipe::V) ||
                                      (kSource == Op::TMOV_V2M && kTo == tilepod::isa::Pipe::Mte1);

  int id_;
};

namespace pto_detail {

template <typename T>
inline constexpr bool kIsEvent = std::is_same_v<T, RecordEvent>;
template <Op kSource, Op kDestination, bool kAutoToken, event_t kId>
inline constexpr bool kIsEvent<Event<kSource, kDestination, kAutoToken, kId>> = true;

template <typename... Events>
using IfEvents = std::enable_if_t<(kIsEvent<std::remove_cv_t<Events>> && ...), int>;

TILEPOD_INLINE void wait_for(RecordEvent /*never recorded*/) {}
template <Op kSource, Op kDestination, bool kAutoToken, event_t kId>
TILEPOD_INLINE void wait_for(const Event<kSource, kDestination, kAutoToken, kId>& event) {
  event.Wait();
}

}  // namespace pto_detail

template <typename... Events, pto_detail::IfEvents<Events...> = 0>
TILEPOD_INLINE void TSYNC(pto_detail::Operand<Events>... events) {
  TILEPOD_STRICTLY(!(std::is_const_v<Events> || ...), "An instruction cannot wait for a const Event");
  TILEPOD_STRICTLY(!(std::is_same_v<Events, RecordEvent> || ...),
                   "An instruction's result is no event; assign it to an Event<Op, Op>");
  (pto_detail::wait_for(events), ...);
}

template <Op kOp>
TILEPOD_INLINE void TSYNC() {
  static_assert(!pto_detail::kIsA5 || pto_detail::a5_has_barrier(pto_detail::pipe_of(kOp)),
                "TSYNC: the 950 has pipe barriers only for loads and stores");
  if (!pto_detail::kIsAutomatic) ::pipe_barrier(pipe_t(pto_detail::pipe_of(kOp)));
}

template <pipe_t kSource, pipe_t kDestination>
TILEPOD_INLINE void PtoSetWaitFlag(event_t set_id = EVENT_ID0, event_t wait_id = EVENT_ID0) {
  if (pto_detail::kIsAutomatic) return;
  set_flag(kSource, kDestination, set_id);
  wait_flag(kSource, kDestination, wait_id);
}

}  // namespace pto

// The last template parameters of every instruction.
#define TILEPOD_EVENTS typename... Events, ::pto::pto_detail::IfEvents<Events...> = 0
