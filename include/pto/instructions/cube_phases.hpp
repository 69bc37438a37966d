// Products and stores that hand an accumulator over by themselves, without flags between PIPE_M and PIPE_FIX.
#pragma once

#include "pto/instructions/cube.hpp"
#include "pto/instructions/memory.hpp"

namespace pto {

enum class AccPhase : std::uint8_t { Unspecified = 0, Unknown = 0, Partial = 2, Final = 3 };
enum class STPhase : std::uint8_t { Unspecified = 0, Partial = 2, Final = 3 };

template <AccPhase kPhase, typename... Operands>
TILEPOD_INLINE RecordEvent TMATMUL(Operands&&... operands) {
  if constexpr (kPhase != AccPhase::Unspecified) tilepod::entry::hand_over_accumulator(true);
  return TMATMUL(operands...);
}

template <AccPhase kPhase, typename... Operands>
TILEPOD_INLINE RecordEvent TMATMUL_ACC(Operands&&... operands) {
  if constexpr (kPhase != AccPhase::Unspecified) tilepod::entry::hand_over_accumulator(true);
  return TMATMUL_ACC(operands...);
}

template <AccPhase kPhase, typename... Operands>
TILEPOD_INLINE RecordEvent TMATMUL_BIAS(Operands&&... operands) {
  if constexpr (kPhase != AccPhase::Unspecified) tilepod::entry::hand_over_accumulator(true);
  return TMATMUL_BIAS(operands...);
}

template <STPhase kPhase, typename TileData, typename GlobalData, AtomicType kAtomic = AtomicType::AtomicNone,
          ReluPreMode kRelu = ReluPreMode::NoRelu, typename... Events, detail::IfEvents<Events...> = 0>
TILEPOD_INLINE RecordEvent TSTORE(const GlobalData& dst, const TileData& src, const Events&... events) {
  if constexpr (kPhase != STPhase::Unspecified) tilepod::entry::hand_over_accumulator(false);
  return TSTORE<TileData, GlobalData, kAtomic, kRelu>(dst, src, events...);
}

}  // namespace pto
