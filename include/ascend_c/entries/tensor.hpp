// A tensor as the runtime is told of it.
#pragma once

#include "ascend_c/entries/cores.hpp"
#include "ascend_c/positions.hpp"

namespace tilepod::ascend_c {

/// What a tensor has been cut from: one of TPipe's buffers, counted from kFirstBuffer, or one of these.
enum BufferNumber : uint16_t { kNoBuffer, kSizedByHand, kFirstBuffer };

/// It fits two registers, and so costs no hook.
struct Tensor {
  uint64_t address;
  uint32_t bytes;
  AscendC::TPosition position;
  ElementType element : 6;
  bool is_int4 : 1;
  bool bypasses_l2 : 1;
  uint16_t buffer;

  constexpr isa::Space space() const { return space_of(position); }
  constexpr int64_t element_bits() const { return is_int4 ? 4 : 8 * bytes_of(element); }
};

/// For an operand that a call does not have.
inline constexpr Tensor kNoTensor{0, 0, AscendC::TPosition::MAX, ElementType::U8, false, false, kNoBuffer};

/// For a call that either kind of core may have. Most positions are known by the time the code is optimised.
TILEPOD_INLINE void note_work_at(AscendC::TPosition position) {
  if (!__builtin_constant_p(position)) return;
  if (space_of(position) == isa::Space::Ub) {
    leave_mark(on_vector::mark);
  } else if (space_of(position) != isa::Space::Global) {
    leave_mark(on_cube::mark);
  }
}

}  // namespace tilepod::ascend_c
