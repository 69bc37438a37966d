// TQUANT and TDEQUANT.
#pragma once

#include "pto/instructions/vector/rules.hpp"

namespace pto {
namespace pto_detail {

template <QuantType kType, typename Dst, typename Src, typename Column, typename... Tmp>
TILEPOD_INLINE RecordEvent quantise_rows(Dst& dst, const Src& src, const Column& scale, const Column* offset,
                                         const Tmp&... tmp) {
  static_assert(kType == QuantType::INT8_SYM
                    ? tilepod::kIsOneOf<typename Dst::DType, int8_t>
                    : kType == QuantType::INT8_ASYM && tilepod::kIsOneOf<typename Dst::DType, uint8_t>,
                "TQUANT with a scale for each row makes int8_t by INT8_SYM, or uint8_t by INT8_ASYM");
  static_assert(kAreRows<Dst, Src> && kArePlain<Column> && tilepod::kIsOneOf<typename Src::DType, float> &&
                    kSameElement<Src, Column>,
                "TQUANT to integers takes row-major Vec tiles, and its source, scales and offsets are float");
  TILEPOD_STRICTLY(kIsA5 || sizeof...(Tmp) == 1, "TQUANT on the 910 needs a tile for scratch");
  constexpr Extras kExtras = {nullptr, sizeof...(Tmp) == 1 ? tilepod::front::kHasTmp : 0};
  if (kType == QuantType::INT8_SYM || offset == nullptr)
    return issue<VectorOp::TQUANT>(kExtras, dst, src, scale, tmp...);
  return issue<VectorOp::TQUANT>(kExtras, dst, src, scale, *offset, tmp...);
}

template <bool kIsFp4, typename Dst, typename Src, typename Exponents, typename Maxima, typename Factors>
TILEPOD_INLINE RecordEvent quantise_groups(int flags, Dst& dst, const Src& src, Exponents& exponents, Maxima& maxima,
                                           Factors& factors) {
  static_assert(kIsOnA5<Dst>, "TQUANT: only the 950 has the MX formats");
  check_rows_of_TQUANT<Src>();
  static_assert(kAreRows<Dst, Exponents, Maxima, Factors> && sizeof(typename Dst::DType) == 1 &&
                    sizeof(typename Exponents::DType) == 1 && kSameElementSize<Src, Maxima> &&
                    kSameElementSize<Src, Factors>,
                "TQUANT to an MX format takes row-major Vec tiles: bytes for the codes and exponents, and the source's "
                "type for the other two");
  static_assert(!kIsFp4 || sizeof(typename Src::DType) == 2, "TQUANT makes MXFP4 only of half or bfloat16_t");
  // A tile of one row counts bytes.
  const tilepod::front::TileRef tiles[] = {
      dst.template describe < Dst::Rows == 1 ? 1 : kValuesInElement < typename Dst::DType >> (), src.describe(),
      exponents.describe(), maxima.describe(), factors.describe()};
  constexpr auto kType = kIsFp4 ? tilepod::ElementType::F4E2M1 : tilepod::ElementType::F8E4M3;
  tilepod::front::run_vector_instruction(
      {VectorOp::TQUANT, 5, static_cast<std::uint8_t>(flags), static_cast<std::uint8_t>(kType)}, tiles, nullptr);
  return {};
}

constexpr bool is_fp4(MxQuantAlg algorithm) { return algorithm >= MxQuantAlg::OcpMxFp4E2M1; }

constexpr int flags_of(int axis, MxQuantAlg algorithm) {
  return (axis == 0 ? tilepod::front::kWholeRows : 0) |
         (static_cast<int>(algorithm) % 2 == 1 ? tilepod::front::kRoundsScalesUp : 0);
}

}  // namespace pto_detail

/// Multiplies each row by its scale, and adds its offset.
template <QuantType kType, typename Dst, typename Src, typename Column, TILEPOD_EVENTS, pto_detail::IfTiles<Column> = 0>
TILEPOD_INLINE RecordEvent TQUANT(Dst& dst, const Src& src, const Column& scale,
                                  const std::decay_t<Column>* offset = nullptr, pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  return pto_detail::quantise_rows<kType>(dst, src, scale, offset);
}

template <QuantType kType, typename Dst, typename Src, typename Column, typename Tmp, TILEPOD_EVENTS,
          pto_detail::IfTiles<Column, Tmp> = 0>
TILEPOD_INLINE RecordEvent TQUANT(Dst& dst, const Src& src, const Column& scale, const Tmp& tmp,
                                  const std::decay_t<Column>* offset = nullptr, pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  return pto_detail::quantise_rows<kType>(dst, src, scale, offset, tmp);
}

template <QuantType kType, typename Dst, typename Src, typename Exponents, typename Maxima, typename Factors,
          QuantScaleAlg kAlgorithm = QuantScaleAlg::OCP, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TQUANT(Dst& dst, const Src& src, Exponents* exponents, Maxima* maxima, Factors* factors,
                                  pto_detail::Operand<Events>... events) {
  static_assert(kType <= QuantType::MXFP4_E2M1, "TQUANT with tiles for exponents makes MXFP8 or MXFP4_E2M1");
  TSYNC(events...);
  return pto_detail::quantise_groups<kType == QuantType::MXFP4_E2M1>(
      kAlgorithm == QuantScaleAlg::NV ? tilepod::front::kRoundsScalesUp : 0, dst, src, *exponents, *maxima, *factors);
}

/// Groups run along the rows for axis 1, and down the columns for axis 0.
template <int kAxis, MxQuantAlg kAlgorithm, bool kInterleaves = false, typename Dst, typename Src, typename Exponents,
          typename Maxima, typename Factors, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TQUANT(Dst& dst, const Src& src, Exponents* exponents, Maxima* maxima, Factors* factors,
                                  pto_detail::Operand<Events>... events) {
  static_assert(kAxis == 0 || (kAxis == 1 && !kInterleaves),
                "TQUANT: the axis is 0 or 1, and only 0 interleaves its exponents");
  TSYNC(events...);
  return pto_detail::quantise_groups<pto_detail::is_fp4(kAlgorithm)>(
      pto_detail::flags_of(kAxis, kAlgorithm) | (kInterleaves ? tilepod::front::kInterleavesScales : 0), dst, src,
      *exponents, *maxima, *factors);
}

/// Takes each row's offset away, and multiplies by its scale.
template <typename Dst, typename Src, typename Column, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TDEQUANT(Dst& dst, const Src& src, const Column& scale, const Column& offset,
                                    pto_detail::Operand<Events>... events) {
  pto_detail::check_rows_of_TDEQUANT<Src>();
  static_assert(pto_detail::kAreRows<Dst> && pto_detail::kArePlain<Column> &&
                    tilepod::kIsOneOf<typename Dst::DType, float> && pto_detail::kSameElement<Dst, Column>,
                "TDEQUANT writes a row-major Vec tile of float, and its scales and offsets are float");
  return TILEPOD_ISSUE(TDEQUANT, {}, dst, src, scale, offset);
}

}  // namespace pto
