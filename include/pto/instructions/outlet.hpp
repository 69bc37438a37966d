// What the instructions that empty an accumulator share: its conversions, and the scales that quantise it.
#pragma once

#include "pto/common/event.hpp"
#include "pto/common/pto_tile.hpp"

namespace pto {
namespace pto_detail {

using tilepod::front::Outlet;

struct NoScales {};

/// Whether an accumulator's elements can leave it as `To`.
template <typename Acc, typename To, typename Scales>
constexpr bool leaves_as() {
  using tilepod::kIsOneOf;
  constexpr bool kIsFloat = kIsOneOf<typename Acc::DType, float>;
  if (std::is_same_v<Scales, NoScales>)
    return kIsFloat ? kIsOneOf<To, float, half, bfloat16_t> : kIsOneOf<To, typename Acc::DType>;
  if (kIsOneOf<To, int8_t, uint8_t>) return true;
  if (!kIsFloat) return kIsOneOf<To, half> || (kIsA5 ? kIsOneOf<To, bfloat16_t> : kIsOneOf<To, int16_t>);
  return kIsA5 && kIsOneOf<To, float, half, bfloat16_t, hifloat8_t, float8_e4m3_t>;
}

TILEPOD_INLINE Outlet::Scales set_scales(NoScales /*none*/) { return Outlet::Scales::None; }

TILEPOD_INLINE Outlet::Scales set_scales(std::uint64_t word) {
  tilepod::front::set_scale_word(word);
  return Outlet::Scales::Word;
}

template <typename Table, IfTiles<Table> = 0>
TILEPOD_INLINE Outlet::Scales set_scales(const Table& table) {
  static_assert(Table::Loc == TileType::Scaling, "The scales of an accumulator's columns must lie in a Scaling tile");
  tilepod::front::set_scale_table(table.describe());
  return Outlet::Scales::Table;
}

/// For a word or a tile that an instruction takes as its scales.
template <typename T>
using IfScales = std::enable_if_t<kIsTile<T> || std::is_arithmetic_v<T>, int>;

template <typename Src, typename To, STPhase kPhase, ReluPreMode kRelu, typename Scales>
TILEPOD_INLINE Outlet outlet_of(const Scales& scales, AccToVecMode mode = AccToVecMode::SingleModeVec0) {
  if constexpr (Src::Loc == TileType::Acc) {
    static_assert(
        leaves_as<Src, To, Scales>() || !std::is_same_v<Scales, NoScales>,
        "Without scales, a float accumulator is stored as float, half or bfloat16_t, and an int32_t one as int32_t");
    static_assert(
        leaves_as<Src, To, Scales>() || std::is_same_v<Scales, NoScales>,
        "With scales, an accumulator becomes int8_t or uint8_t, or from int32_t half. The 910 also makes int16_t "
        "of int32_t, and the 950 bfloat16_t, and of float any float but float8_e5m2_t");
  } else {
    static_assert(kRelu == ReluPreMode::NoRelu && std::is_same_v<Scales, NoScales>,
                  "ReLU applies only to an accumulator, and so do scales");
  }
  return {kRelu == ReluPreMode::NormalRelu, static_cast<tilepod::isa::UnitFlag>(kPhase),
          static_cast<tilepod::front::Sharing>(mode), set_scales(scales)};
}

}  // namespace pto_detail

/// These two are for the TPUSH that follows.
template <typename Out, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent SET_QUANT_SCALAR(float scale, pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  constexpr std::uint64_t kIsSigned = tilepod::kIsOneOf<Out, int8_t> ? std::uint64_t{1} << 46 : 0;
  pto_detail::set_scales(tilepod::bits_of_element(scale) | kIsSigned);
  return {};
}

template <typename Table, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent SET_QUANT_VECTOR(const Table& table, pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  pto_detail::set_scales(table);
  return {};
}

}  // namespace pto
