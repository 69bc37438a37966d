// Where tensors lie, and the events between the pipes that fill and empty them.
#pragma once

#include <stdint.h>

#include "tilepod/isa/units.hpp"

namespace AscendC {

// clang-format off
enum class TPosition : uint8_t {
  GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM, C2PIPE2GM,
  C2PIPE2LOCAL, MAX,
};
using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

/// The first pipe's number is in the high four bits, and the second's in the low ones.
enum class HardEvent : uint8_t {
  S_V = 0x01, S_MTE2 = 0x04, S_MTE3 = 0x05,
  V_S = 0x10, V_V = 0x11, V_M = 0x12, V_MTE1 = 0x13, V_MTE2 = 0x14, V_MTE3 = 0x15,
  M_S = 0x20, M_V = 0x21, M_MTE1 = 0x23, M_MTE2 = 0x24, M_FIX = 0x2a,
  MTE1_V = 0x31, MTE1_M = 0x32, MTE1_MTE2 = 0x34, MTE1_MTE3 = 0x35, MTE1_FIX = 0x3a,
  MTE2_S = 0x40, MTE2_V = 0x41, MTE2_M = 0x42, MTE2_MTE1 = 0x43, MTE2_MTE3 = 0x45, MTE2_FIX = 0x4a,
  MTE3_S = 0x50, MTE3_V = 0x51, MTE3_MTE1 = 0x53, MTE3_MTE2 = 0x54, MTE3_FIX = 0x5a,
  FIX_S = 0xa0, FIX_M = 0xa2, FIX_MTE1 = 0xa3, FIX_MTE2 = 0xa4, FIX_MTE3 = 0xa5, FIX_FIX = 0xaa,
  MAX = 0xff,
};
// clang-format on

using TEventID = int8_t;

}  // namespace AscendC

namespace tilepod::ascend_c {

constexpr isa::Space space_of(AscendC::TPosition position) {
  using AscendC::TPosition;
  if (position >= TPosition::VECIN && position <= TPosition::VECCALC) return isa::Space::Ub;
  if (position == TPosition::A2) return isa::Space::L0A;
  if (position == TPosition::B2) return isa::Space::L0B;
  if (position == TPosition::CO1) return isa::Space::L0C;
  if (position == TPosition::C2) return isa::Space::Bias;
  if (position == TPosition::C2PIPE2GM || position == TPosition::C2PIPE2LOCAL) return isa::Space::Scaling;
  const bool is_global = position == TPosition::GM || position == TPosition::CO2 || position == TPosition::MAX;
  return is_global ? isa::Space::Global : isa::Space::L1;
}

constexpr isa::Pipe source_of(AscendC::HardEvent event) { return isa::Pipe(static_cast<int>(event) >> 4); }
constexpr isa::Pipe destination_of(AscendC::HardEvent event) { return isa::Pipe(static_cast<int>(event) & 15); }

constexpr AscendC::HardEvent event_between(isa::Pipe source, isa::Pipe destination) {
  return AscendC::HardEvent(static_cast<int>(source) << 4 | static_cast<int>(destination));
}

/// What a queue sets in `EnQue`. `FreeTensor` sets the opposite. MAX for none.
constexpr AscendC::HardEvent event_of_queue(AscendC::TPosition from, AscendC::TPosition to) {
  using AscendC::HardEvent;
  using isa::Space;
  const Space end = space_of(to);
  if (from == AscendC::TPosition::MAX) return HardEvent::MAX;
  if (space_of(from) == Space::L0C) return HardEvent::M_FIX;
  if (space_of(from) == Space::Global)
    return end == Space::Ub ? HardEvent::MTE2_V : end == Space::L1 ? HardEvent::MTE2_MTE1 : HardEvent::MTE2_M;
  if (space_of(from) == Space::Ub)
    return end == Space::Ub ? HardEvent::MTE2_MTE3 : end == Space::L1 ? HardEvent::MTE3_MTE1 : HardEvent::V_MTE3;
  return end == Space::Scaling ? HardEvent::FIX_FIX : end == Space::Global ? HardEvent::MTE2_MTE3 : HardEvent::MTE1_M;
}

}  // namespace tilepod::ascend_c
