// Vector instructions that write or read a mask, which has a bit for each element.
#pragma once

#include "pto/instructions/vector/rules.hpp"

namespace pto {

template <typename Mask, typename A, typename B, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TCMP(Mask& mask, const A& a, const B& b, CmpMode mode,
                                pto_detail::Operand<Events>... events) {
  pto_detail::check_rows_of_TCMP<A, B>();
  static_assert(pto_detail::kAreRows<Mask>, "TCMP: the mask must be a row-major Vec tile");
  return TILEPOD_ISSUE(TCMP, {nullptr, 0, static_cast<int>(mode)}, mask, a, b);
}

template <typename Mask, typename Src, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TCMPS(Mask& mask, const Src& src, typename Src::DType scalar, CmpMode mode,
                                 pto_detail::Operand<Events>... events) {
  pto_detail::check_rows_of_TCMPS<Src>();
  static_assert(pto_detail::kAreRows<Mask>, "TCMPS: the mask must be a row-major Vec tile");
  return TILEPOD_ISSUE(TCMPS, {&scalar, 0, static_cast<int>(mode)}, mask, src);
}

/// Compares with the first element of `scalar`.
template <typename Mask, typename Src, typename Scalar, TILEPOD_EVENTS, pto_detail::IfTiles<Scalar> = 0>
TILEPOD_INLINE RecordEvent TCMPS(Mask& mask, const Src& src, const Scalar& scalar, CmpMode mode,
                                 pto_detail::Operand<Events>... events) {
  pto_detail::check_elements_of_TCMPS<Src, Scalar>();
  static_assert(pto_detail::kAreRows<Mask, Src> && pto_detail::kArePlain<Scalar>, "TCMPS takes row-major Vec tiles");
  return TILEPOD_ISSUE(TCMPS, {nullptr, 0, static_cast<int>(mode)}, mask, src, scalar);
}

template <typename Dst, typename Mask, typename A, typename B, typename Tmp, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TSEL(Dst& dst, const Mask& mask, const A& a, const B& b, const Tmp& tmp,
                                pto_detail::Operand<Events>... events) {
  pto_detail::check_rows_of_TSEL<Dst, A, B>();
  static_assert(pto_detail::kAreRows<Mask>, "TSEL: the mask must be a row-major Vec tile");
  return TILEPOD_ISSUE(TSEL, pto_detail::kWithTmp, dst, mask, a, b, tmp);
}

template <typename Dst, typename Mask, typename Src, typename Tmp, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TSELS(Dst& dst, const Mask& mask, const Src& src, const Tmp& tmp, typename Src::DType scalar,
                                 pto_detail::Operand<Events>... events) {
  pto_detail::check_rows_of_TSELS<Dst, Src>();
  static_assert(pto_detail::kAreRows<Mask>, "TSELS: the mask must be a row-major Vec tile");
  return TILEPOD_ISSUE(TSELS, {&scalar, tilepod::front::kHasTmp}, dst, mask, src, tmp);
}

}  // namespace pto
