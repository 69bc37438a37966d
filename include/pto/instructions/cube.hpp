// The cube unit's instructions.
#pragma once

#include "pto/common/event.hpp"
#include "pto/common/pto_tile.hpp"

namespace pto {
namespace pto_detail {

template <typename Acc, typename Left, typename Right>
constexpr void check_product() {
  using Input = typename Left::DType;
  static_assert(Acc::Loc == TileType::Acc && Left::Loc == TileType::Left && Right::Loc == TileType::Right,
                "TMATMUL takes an Acc, a Left and a Right tile, in that order");
  static_assert(kSameElement<Left, Right>, "TMATMUL: the Left and Right tiles must have the same element type");
  static_assert(tilepod::kIsOneOf<typename Acc::DType, float>
                    ? tilepod::kIsOneOf<Input, half, bfloat16_t, float>
                    : tilepod::kIsOneOf<typename Acc::DType, std::int32_t> && tilepod::kIsOneOf<Input, std::int8_t>,
                "TMATMUL: half, bfloat16_t and float accumulate in float, and int8_t in int32_t");
  static_assert(kIsNZ<Acc> && Acc::SFractalSize == TileConfig::fractalCSize &&
                    (kIsA5 ? kIsNZ<Left> : Left::SFractal == SLayout::RowMajor) && kIsZN<Right>,
                "TMATMUL: the tiles must have the layouts of TileAcc, TileLeft and TileRight");
}

template <AccPhase kPhase, typename Acc, typename Left, typename Right>
TILEPOD_INLINE RecordEvent multiply(const Acc& c, const tilepod::front::TileRef* addend, const Left& a,
                                    const Right& b) {
  check_product<Acc, Left, Right>();
  tilepod::front::matmul(c.describe(), addend, a.describe(), b.describe(), static_cast<tilepod::isa::UnitFlag>(kPhase));
  return {};
}

}  // namespace pto_detail

template <AccPhase kPhase, typename Acc, typename Left, typename Right, typename... Events,
          pto_detail::IfEvents<Events...> = 0>
TILEPOD_INLINE RecordEvent TMATMUL(Acc& c, const Left& a, const Right& b, pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  return pto_detail::multiply<kPhase>(c, nullptr, a, b);
}

template <AccPhase kPhase, typename Acc, typename Left, typename Right, typename... Events,
          pto_detail::IfEvents<Events...> = 0, std::enable_if_t<pto_detail::kIsTile<Right>, int> = 0>
TILEPOD_INLINE RecordEvent TMATMUL_ACC(Acc& out, const Acc& in, const Left& a, const Right& b,
                                       pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  const tilepod::front::TileRef addend = in.describe();
  return pto_detail::multiply<kPhase>(out, &addend, a, b);
}

template <AccPhase kPhase, typename Acc, typename Left, typename Right, typename... Events,
          pto_detail::IfEvents<Events...> = 0>
TILEPOD_INLINE RecordEvent TMATMUL_ACC(Acc& c, const Left& a, const Right& b, pto_detail::Operand<Events>... events) {
  return TMATMUL_ACC<kPhase>(c, c, a, b, events...);
}

template <AccPhase kPhase, typename Acc, typename Left, typename Right, typename Bias, typename... Events,
          pto_detail::IfEvents<Events...> = 0>
TILEPOD_INLINE RecordEvent TMATMUL_BIAS(Acc& c, const Left& a, const Right& b, const Bias& bias,
                                        pto_detail::Operand<Events>... events) {
  static_assert(Bias::Loc == TileType::Bias && Bias::Rows == 1 && pto_detail::kSameElement<Acc, Bias>,
                "TMATMUL_BIAS: the bias must be a Bias tile of one row, with the accumulator's element type");
  TSYNC(events...);
  const tilepod::front::TileRef addend = bias.describe();
  return pto_detail::multiply<kPhase>(c, &addend, a, b);
}

// The same without a phase, where programs may spell out the tiles' types.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define TILEPOD_WITHOUT_PHASE(name)                                           \
  template <typename... Types, typename... Operands>                          \
  TILEPOD_INLINE RecordEvent name(Operands&&... operands) {                   \
    return name<AccPhase::Unspecified>(static_cast<Operands&&>(operands)...); \
  }
TILEPOD_WITHOUT_PHASE(TMATMUL)
TILEPOD_WITHOUT_PHASE(TMATMUL_ACC)
TILEPOD_WITHOUT_PHASE(TMATMUL_BIAS)
#undef TILEPOD_WITHOUT_PHASE
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace pto
