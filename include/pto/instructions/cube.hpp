// The cube unit's instructions.
#pragma once

#include "pto/instructions/memory.hpp"
#include "tilepod/isa/cube.hpp"

namespace pto {
namespace pto_detail {

using tilepod::front::TileRef;

template <typename A, typename B, typename... Types>
inline constexpr bool kAreBothOf =
    tilepod::kIsOneOf<typename A::DType, Types...>&& tilepod::kIsOneOf<typename B::DType, Types...>;

template <bool kIsScaled, typename Acc, typename Left, typename Right>
constexpr void check_product() {
  using Input = typename Left::DType;
  static_assert(Acc::Loc == TileType::Acc && Left::Loc == TileType::Left && Right::Loc == TileType::Right,
                "TMATMUL takes an Acc, a Left and a Right tile, in that order");
  constexpr bool kAreFp8 = kIsA5 && kAreBothOf<Left, Right, float8_e4m3_t, float8_e5m2_t>;
  constexpr bool kSumsFloats = tilepod::kIsOneOf<typename Acc::DType, float>;
  if constexpr (kIsScaled) {
    static_assert(
        kIsA5 && kSumsFloats && (kAreFp8 || kAreBothOf<Left, Right, float4_e2m1x2_t, float4_e1m2x2_t>),
        "The 950 alone has MX products, of float8_e4m3_t and float8_e5m2_t or of 4-bit floats, summed in float");
  } else {
    static_assert(kSameElement<Left, Right> || kAreFp8,
                  "TMATMUL: the Left and Right tiles must have the same element type");
    static_assert(kSumsFloats
                      ? tilepod::kIsOneOf<Input, half, bfloat16_t, float> || kAreFp8 ||
                            (kIsA5 && tilepod::kIsOneOf<Input, hifloat8_t>)
                      : tilepod::kIsOneOf<typename Acc::DType, std::int32_t> && tilepod::kIsOneOf<Input, std::int8_t>,
                  "TMATMUL: half, bfloat16_t and float accumulate in float, and int8_t in int32_t. The 950 also takes "
                  "floats of 8 bits");
  }
  static_assert(kIsNZ<Acc> && Acc::SFractalSize == TileConfig::fractalCSize &&
                    (kIsA5 ? kIsNZ<Left> : Left::SFractal == SLayout::RowMajor) && kIsZN<Right>,
                "TMATMUL: the tiles must have the layouts of TileAcc, TileLeft and TileRight");
}

template <typename Acc, typename Bias>
TILEPOD_INLINE TileRef bias_of(const Bias& bias) {
  static_assert(Bias::Loc == TileType::Bias && Bias::Rows == 1 && kSameElement<Acc, Bias>,
                "TMATMUL_BIAS: the bias must be a Bias tile of one row, with the accumulator's element type");
  return bias.describe();
}

template <AccPhase kPhase, bool kIsByVector, typename Acc, typename Left, typename Right>
TILEPOD_INLINE RecordEvent multiply(const Acc& c, const TileRef* addend, const Left& a, const Right& b) {
  check_product<false, Acc, Left, Right>();
  tilepod::front::matmul({c.describe(), a.describe(), b.describe(), addend, nullptr,
                          static_cast<tilepod::isa::UnitFlag>(kPhase), kIsByVector});
  return {};
}

template <AccPhase kPhase, bool kIsByVector, typename Acc, typename Left, typename LeftScales, typename Right,
          typename RightScales>
TILEPOD_INLINE RecordEvent multiply(const Acc& c, const TileRef* addend, const Left& a, const LeftScales& a_scales,
                                    const Right& b, const RightScales& b_scales) {
  check_product<true, Acc, Left, Right>();
  static_assert(LeftScales::Loc == TileType::ScaleLeft && RightScales::Loc == TileType::ScaleRight,
                "In an MX product, a TileLeftScale follows the Left tile, and a TileRightScale the Right one");
  const TileRef scales[] = {a_scales.describe(), b_scales.describe()};
  tilepod::front::matmul({c.describe(), a.describe(), b.describe(), addend, scales,
                          static_cast<tilepod::isa::UnitFlag>(kPhase), kIsByVector});
  return {};
}

}  // namespace pto_detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
// The same without a phase, where programs may spell out the tiles' types.
#define TILEPOD_WITHOUT_PHASE(name)                                           \
  template <typename... Types, typename... Operands>                          \
  TILEPOD_INLINE RecordEvent name(Operands&&... operands) {                   \
    return name<AccPhase::Unspecified>(static_cast<Operands&&>(operands)...); \
  }

#define TILEPOD_PRODUCT_FORMS(name, is_by_vector)                                                                    \
  template <AccPhase kPhase, typename Acc, typename Left, typename Right, TILEPOD_EVENTS>                            \
  TILEPOD_INLINE RecordEvent name(Acc& c, const Left& a, const Right& b, pto_detail::Operand<Events>... events) {    \
    TSYNC(events...);                                                                                                \
    return pto_detail::multiply<kPhase, is_by_vector>(c, nullptr, a, b);                                             \
  }                                                                                                                  \
  template <AccPhase kPhase, typename Acc, typename Left, typename Right, TILEPOD_EVENTS,                            \
            pto_detail::IfTiles<Right> = 0>                                                                          \
  TILEPOD_INLINE RecordEvent name##_ACC(Acc& out, const Acc& in, const Left& a, const Right& b,                      \
                                        pto_detail::Operand<Events>... events) {                                     \
    TSYNC(events...);                                                                                                \
    const pto_detail::TileRef addend = in.describe();                                                                \
    return pto_detail::multiply<kPhase, is_by_vector>(out, &addend, a, b);                                           \
  }                                                                                                                  \
  template <AccPhase kPhase, typename Acc, typename Left, typename Right, TILEPOD_EVENTS>                            \
  TILEPOD_INLINE RecordEvent name##_ACC(Acc& c, const Left& a, const Right& b,                                       \
                                        pto_detail::Operand<Events>... events) {                                     \
    return name##_ACC<kPhase>(c, c, a, b, events...);                                                                \
  }                                                                                                                  \
  template <AccPhase kPhase, typename Acc, typename Left, typename Right, typename Bias, TILEPOD_EVENTS>             \
  TILEPOD_INLINE RecordEvent name##_BIAS(Acc& c, const Left& a, const Right& b, const Bias& bias,                    \
                                         pto_detail::Operand<Events>... events) {                                    \
    TSYNC(events...);                                                                                                \
    const pto_detail::TileRef addend = pto_detail::bias_of<Acc>(bias);                                               \
    return pto_detail::multiply<kPhase, is_by_vector>(c, &addend, a, b);                                             \
  }                                                                                                                  \
  template <AccPhase kPhase, typename Acc, typename Left, typename LeftScales, typename Right, typename RightScales, \
            TILEPOD_EVENTS>                                                                                          \
  TILEPOD_INLINE RecordEvent name##_MX(Acc& c, const Left& a, const LeftScales& a_scales, const Right& b,            \
                                       const RightScales& b_scales, pto_detail::Operand<Events>... events) {         \
    TSYNC(events...);                                                                                                \
    return pto_detail::multiply<kPhase, is_by_vector>(c, nullptr, a, a_scales, b, b_scales);                         \
  }                                                                                                                  \
  template <AccPhase kPhase, typename Acc, typename Left, typename LeftScales, typename Right, typename RightScales, \
            TILEPOD_EVENTS>                                                                                          \
  TILEPOD_INLINE RecordEvent name##_MX(Acc& out, const Acc& in, const Left& a, const LeftScales& a_scales,           \
                                       const Right& b, const RightScales& b_scales,                                  \
                                       pto_detail::Operand<Events>... events) {                                      \
    TSYNC(events...);                                                                                                \
    const pto_detail::TileRef addend = in.describe();                                                                \
    return pto_detail::multiply<kPhase, is_by_vector>(out, &addend, a, a_scales, b, b_scales);                       \
  }                                                                                                                  \
  template <AccPhase kPhase, typename Acc, typename Left, typename LeftScales, typename Right, typename RightScales, \
            typename Bias, TILEPOD_EVENTS, std::enable_if_t<Bias::Loc == TileType::Bias, int> = 0>                   \
  TILEPOD_INLINE RecordEvent name##_MX(Acc& c, const Left& a, const LeftScales& a_scales, const Right& b,            \
                                       const RightScales& b_scales, const Bias& bias,                                \
                                       pto_detail::Operand<Events>... events) {                                      \
    TSYNC(events...);                                                                                                \
    const pto_detail::TileRef addend = pto_detail::bias_of<Acc>(bias);                                               \
    return pto_detail::multiply<kPhase, is_by_vector>(c, &addend, a, a_scales, b, b_scales);                         \
  }                                                                                                                  \
  TILEPOD_WITHOUT_PHASE(name)                                                                                        \
  TILEPOD_WITHOUT_PHASE(name##_ACC)                                                                                  \
  TILEPOD_WITHOUT_PHASE(name##_BIAS)                                                                                 \
  TILEPOD_WITHOUT_PHASE(name##_MX)
TILEPOD_PRODUCT_FORMS(TMATMUL, false)
TILEPOD_PRODUCT_FORMS(TGEMV, true)
#undef TILEPOD_PRODUCT_FORMS
#undef TILEPOD_WITHOUT_PHASE
// NOLINTEND(bugprone-macro-parentheses)

/// The offset for the scales of the Left or Right tile whose data this is.
TILEPOD_INLINE std::uint64_t GetScaleAddr(const void* matrix) {
  return tilepod::isa::scales_beside(tilepod::isa::address_of(matrix));
}

/// In automatic mode the scales keep their own place, where the product finds them.
template <typename Scales, typename Matrix, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TGET_SCALE_ADDR(Scales& scales, const Matrix& matrix,
                                           pto_detail::Operand<Events>... events) {
  static_assert(Scales::Loc == (Matrix::Loc == TileType::Left ? TileType::ScaleLeft : TileType::ScaleRight),
                "TGET_SCALE_ADDR takes a tile of scales, then its Left or Right tile");
  TSYNC(events...);
  TASSIGN(scales, GetScaleAddr(matrix.data()));
  return {};
}

}  // namespace pto
