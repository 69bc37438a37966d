// Vector instructions that change the element type.
#pragma once

#include "pto/instructions/vector/rules.hpp"

namespace pto {
namespace pto_detail {

template <typename To, typename From>
constexpr bool converts() {
  using tilepod::kIsOneOf;
  if (tilepod::kIsByteFloat<From>) {
    return kIsA5 && !kIsOneOf<From, float8_e8m0_t> &&
           (kValuesInElement<From> == 2 ? kIsOneOf<To, bfloat16_t> : kIsOneOf<To, float>);
  }
  if (tilepod::kIsByteFloat<To>) {
    return kIsA5 && (kValuesInElement<To> == 2 ? kIsOneOf<From, bfloat16_t>
                                               : (kIsOneOf<From, float> && !kIsOneOf<To, float8_e8m0_t>) ||
                                                     (kIsOneOf<From, half> && kIsOneOf<To, hifloat8_t>));
  }
  if (kIsOneOf<From, float>) return kIsOneOf<To, float, half, bfloat16_t, int16_t, int32_t, int64_t>;
  if (kIsOneOf<From, half>) {
    return kIsOneOf<To, float, int32_t, int16_t, int8_t, uint8_t> || (!kIsA5 && kIsOneOf<To, int4b_t>);
  }
  if (kIsOneOf<From, bfloat16_t>) return kIsOneOf<To, float, int32_t> || (kIsA5 && kIsOneOf<To, half>);
  if (kIsOneOf<From, int64_t>) return kIsOneOf<To, float, int32_t>;
  if (kIsOneOf<From, int32_t>) {
    return kIsOneOf<To, float, int16_t, int64_t> || (kIsA5 ? kIsOneOf<To, uint16_t, uint8_t> : kIsOneOf<To, half>);
  }
  if (kIsOneOf<From, int16_t>) return kIsOneOf<To, half, float> || (kIsA5 && kIsOneOf<To, uint8_t, uint32_t, int32_t>);
  if (kIsOneOf<From, int8_t>) return kIsOneOf<To, half> || (kIsA5 && kIsOneOf<To, int16_t, int32_t>);
  if (kIsOneOf<From, uint8_t>) return kIsOneOf<To, half> || (kIsA5 && kIsOneOf<To, uint16_t>);
  if (kIsOneOf<From, int4b_t>) return !kIsA5 && kIsOneOf<To, half>;
  return kIsA5 && kIsOneOf<From, uint32_t> && kIsOneOf<To, uint8_t, uint16_t, int16_t>;
}

/// Left to itself, the chip's library lets the narrowing conversions that PyTorch has keep their low bits.
template <typename To, typename From>
constexpr SaturationMode default_saturation() {
  using tilepod::kIsOneOf;
  const bool wraps = (kIsOneOf<From, half> && kIsOneOf<To, int8_t, uint8_t>) ||
                     (kIsOneOf<From, half, float, int32_t> && kIsOneOf<To, int16_t>) ||
                     (kIsOneOf<From, int64_t> && kIsOneOf<To, int32_t>);
  return wraps ? SaturationMode::OFF : SaturationMode::ON;
}

template <typename Dst, typename Src>
TILEPOD_INLINE Extras conversion(RoundMode mode, SaturationMode saturation, int flags) {
  static_assert(kAreRows<Dst, Src>, "TCVT takes row-major Vec tiles");
  static_assert(converts<typename Dst::DType, typename Src::DType>(),
                "TCVT: the chip has no conversion between these two element types; go through float or half");
  if (saturation == SaturationMode::ON) flags |= tilepod::front::kSaturates;
  if (tilepod::kIsOneOf<typename Dst::DType, int4b_t>) flags |= tilepod::front::kToInt4;
  if (tilepod::kIsOneOf<typename Src::DType, int4b_t>) flags |= tilepod::front::kFromInt4;
  return {nullptr, flags, static_cast<int>(mode)};
}

}  // namespace pto_detail

template <typename Dst, typename Src, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TCVT(Dst& dst, const Src& src, RoundMode mode, SaturationMode saturation,
                                pto_detail::Operand<Events>... events) {
  return TILEPOD_ISSUE(TCVT, pto_detail::conversion<Dst, Src>(mode, saturation, 0), dst, src);
}

template <typename Dst, typename Src, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TCVT(Dst& dst, const Src& src, RoundMode mode, pto_detail::Operand<Events>... events) {
  return TCVT(dst, src, mode, pto_detail::default_saturation<typename Dst::DType, typename Src::DType>(), events...);
}

template <typename Dst, typename Src, typename Tmp, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TCVT(Dst& dst, const Src& src, const Tmp& tmp, RoundMode mode, SaturationMode saturation,
                                pto_detail::Operand<Events>... events) {
  return TILEPOD_ISSUE(TCVT, pto_detail::conversion<Dst, Src>(mode, saturation, tilepod::front::kHasTmp), dst, src,
                       tmp);
}

template <typename Dst, typename Src, typename Tmp, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TCVT(Dst& dst, const Src& src, const Tmp& tmp, RoundMode mode,
                                pto_detail::Operand<Events>... events) {
  return TCVT(dst, src, tmp, mode, pto_detail::default_saturation<typename Dst::DType, typename Src::DType>(),
              events...);
}

template <typename Dst, typename A, typename B, typename Tmp, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TADDDEQRELU(Dst& dst, const A& a, const B& b, float scale, const Tmp& tmp,
                                       pto_detail::Operand<Events>... events) {
  pto_detail::check_rows_of_TADDDEQRELU<A, B, Tmp>();
  static_assert(pto_detail::kAreRows<Dst> && tilepod::kIsOneOf<typename Dst::DType, half>,
                "TADDDEQRELU writes a row-major Vec tile of half");
  return TILEPOD_ISSUE(TADDDEQRELU, {&scale, tilepod::front::kHasTmp}, dst, a, b, tmp);
}

}  // namespace pto
