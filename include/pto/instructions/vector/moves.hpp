// Instructions that rearrange a tile's elements, or view them differently.
#pragma once

#include "pto/instructions/vector/rules.hpp"

namespace pto {

template <typename Dst, typename Src, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TRESHAPE(Dst& dst, const Src& src, pto_detail::Operand<Events>... events) {
  static_assert(Dst::Loc == Src::Loc, "TRESHAPE: both tiles must have the same TileType");
  if constexpr (pto_detail::kIsTile<Dst> && pto_detail::kIsTile<Src> && !pto_detail::kIsAutomatic) {
    static_assert(Dst::Numel * sizeof(typename Dst::DType) == Src::Numel * sizeof(typename Src::DType),
                  "TRESHAPE: both tiles must have the same size in bytes");
    static_assert(Dst::isBoxedLayout == Src::isBoxedLayout, "TRESHAPE: either both tiles have fractals or neither has");
  }
  TSYNC(events...);
  dst.alias(src, 0);
  return {};
}

template <typename Dst, typename Src, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TSUBVIEW(Dst& dst, const Src& src, std::uint16_t row, std::uint16_t col,
                                    pto_detail::Operand<Events>... events) {
  static_assert(Dst::Loc == Src::Loc, "TSUBVIEW: both tiles must have the same TileType");
  TSYNC(events...);
  dst.alias(src, Src::offset_of(row, col));
  return {};
}

template <typename Dst, typename Src, typename Tmp, TILEPOD_EVENTS, pto_detail::IfTiles<Src> = 0>
TILEPOD_INLINE RecordEvent TTRANS(Dst& dst, const Src& src, const Tmp& tmp, pto_detail::Operand<Events>... events) {
  pto_detail::check_rows_of_TTRANS<Src>();
  static_assert(pto_detail::kAreRows<Dst> && pto_detail::kSameElementSize<Dst, Src>,
                "TTRANS takes row-major Vec tiles whose elements have one size");
  return TILEPOD_ISSUE(TTRANS, pto_detail::kWithTmp, dst, src, tmp);
}

namespace pto_detail {

template <typename... Lengths>
constexpr void check_lengths() {
  static_assert(kArePlain<Lengths...> && (tilepod::kIsOneOf<typename Lengths::DType, TILEPOD_TYPES_INTS> && ...),
                "TCONCAT: the lengths must be Vec tiles of integers of up to 32 bits");
}

}  // namespace pto_detail

template <typename Dst, typename A, typename B, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TCONCAT(Dst& dst, const A& a, const B& b, pto_detail::Operand<Events>... events) {
  pto_detail::check_rows_of_TCONCAT<Dst, A, B>();
  return TILEPOD_ISSUE(TCONCAT, {}, dst, a, b);
}

template <typename Dst, typename A, typename B, typename ALengths, typename BLengths, TILEPOD_EVENTS,
          pto_detail::IfTiles<BLengths> = 0>
TILEPOD_INLINE RecordEvent TCONCAT(Dst& dst, const A& a, const B& b, const ALengths& a_lengths,
                                   const BLengths& b_lengths, pto_detail::Operand<Events>... events) {
  pto_detail::check_rows_of_TCONCAT<Dst, A, B>();
  pto_detail::check_lengths<ALengths, BLengths>();
  return TILEPOD_ISSUE(TCONCAT, {}, dst, a, b, a_lengths, b_lengths);
}

template <typename Dst, typename A, typename B, typename Lengths, typename ALengths, typename BLengths, TILEPOD_EVENTS,
          pto_detail::IfTiles<BLengths> = 0>
TILEPOD_INLINE RecordEvent TCONCAT(Dst& dst, const A& a, const B& b, Lengths& lengths, const ALengths& a_lengths,
                                   const BLengths& b_lengths, pto_detail::Operand<Events>... events) {
  pto_detail::check_rows_of_TCONCAT<Dst, A, B>();
  pto_detail::check_lengths<Lengths, ALengths, BLengths>();
  return TILEPOD_ISSUE(TCONCAT, {}, dst, a, b, lengths, a_lengths, b_lengths);
}

/// Asking for tiles throughout leaves comm::TGATHER and comm::TSCATTER to programs that use both namespaces.
template <typename Dst, typename Src, typename Index, typename Tmp, TILEPOD_EVENTS,
          pto_detail::IfTiles<Dst, Src, Index, Tmp> = 0>
TILEPOD_INLINE RecordEvent TGATHER(Dst& dst, const Src& src, const Index& index, const Tmp& tmp,
                                   pto_detail::Operand<Events>... events) {
  pto_detail::check_rows_of_TGATHER<Dst, Src>();
  static_assert(pto_detail::kAreRows<Index> && pto_detail::kHoldIndices<Index> &&
                    (pto_detail::kIsA5 || sizeof(typename Index::DType) == 4),
                "TGATHER: the indices must be a row-major Vec tile of 32-bit integers, or on the 950 16-bit ones");
  return TILEPOD_ISSUE(TGATHER, pto_detail::kWithTmp, dst, src, index, tmp);
}

template <typename Dst, typename Src, MaskPattern kPattern, GatherAxis kAxis = GatherAxis::GATHER_ROW, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TGATHER(Dst& dst, const Src& src, pto_detail::Operand<Events>... events) {
  static_assert(pto_detail::kAreRows<Dst, Src> && pto_detail::kSameElementSize<Dst, Src>,
                "TGATHER takes row-major Vec tiles whose elements have one size");
  if constexpr (kAxis == GatherAxis::GATHER_ROW) pto_detail::check_elements_of_TGATHER<Src>();
  constexpr int kFlags = kAxis == GatherAxis::GATHER_COL ? tilepod::front::kWholeRows : 0;
  return TILEPOD_ISSUE(TGATHER, {nullptr, kFlags, static_cast<int>(kPattern)}, dst, src);
}

/// Lists the positions of the elements that exceed or equal their row's threshold.
template <typename Dst, typename Src, typename Thresholds, typename Counts, typename Tmp, CmpMode kMode, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TGATHER(Dst& dst, const Src& src, const Thresholds& thresholds, Counts& counts,
                                   const Tmp& tmp, std::uint32_t first_position,
                                   pto_detail::Operand<Events>... events) {
  pto_detail::check_rows_of_TGATHER<Src>();
  static_assert(kMode == CmpMode::GT || kMode == CmpMode::EQ, "TGATHER compares with CmpMode::GT or CmpMode::EQ");
  static_assert(pto_detail::kAreRows<Dst> && tilepod::kIsOneOf<typename Dst::DType, int32_t, uint32_t>,
                "TGATHER writes positions to a row-major Vec tile of 32-bit integers");
  static_assert(pto_detail::kArePlain<Thresholds, Counts> && pto_detail::kHoldIndices<Thresholds, Counts>,
                "TGATHER: the thresholds and the counts must be Vec tiles of integers of 16 or 32 bits");
  return TILEPOD_ISSUE(TGATHER, {&first_position, tilepod::front::kHasTmp, static_cast<int>(kMode)}, dst, src,
                       thresholds, counts, tmp);
}

template <typename Dst, typename Src, typename Offsets, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TGATHERB(Dst& dst, const Src& src, const Offsets& offsets,
                                    pto_detail::Operand<Events>... events) {
  pto_detail::check_rows_of_TGATHERB<Dst>();
  static_assert(pto_detail::kArePlain<Src> && pto_detail::kAreRows<Offsets> &&
                    tilepod::kIsOneOf<typename Offsets::DType, int32_t, uint32_t>,
                "TGATHERB takes Vec tiles, and its offsets are a row-major one of 32-bit integers");
  return TILEPOD_ISSUE(TGATHERB, {}, dst, src, offsets);
}

template <typename Dst, typename Src, typename Index, TILEPOD_EVENTS, pto_detail::IfTiles<Dst, Src, Index> = 0>
TILEPOD_INLINE RecordEvent TSCATTER(Dst& dst, const Src& src, const Index& index,
                                    pto_detail::Operand<Events>... events) {
  pto_detail::check_rows_of_TSCATTER<Dst, Src>();
  static_assert(pto_detail::kAreRows<Index> && pto_detail::kHoldIndices<Index> &&
                    sizeof(typename Index::DType) == (sizeof(typename Dst::DType) < 4 ? 2 : 4),
                "TSCATTER: the indices must be a row-major Vec tile of integers, of 16 bits for elements of up to 16 "
                "bits and otherwise of 32");
  return TILEPOD_ISSUE(TSCATTER, {}, dst, src, index);
}

template <MaskPattern kPattern = MaskPattern::P1111, ScatterAxis kAxis = ScatterAxis::SCATTER_ROW, typename Dst,
          typename Src, TILEPOD_EVENTS, pto_detail::IfTiles<Dst, Src> = 0>
TILEPOD_INLINE RecordEvent TSCATTER(Dst& dst, const Src& src, pto_detail::Operand<Events>... events) {
  pto_detail::check_rows_of_TSCATTER<Dst, Src>();
  constexpr int kFlags = kAxis == ScatterAxis::SCATTER_COL ? tilepod::front::kWholeRows : 0;
  return TILEPOD_ISSUE(TSCATTER, {nullptr, kFlags, static_cast<int>(kPattern)}, dst, src);
}

template <typename Dst, typename Src, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TINTERLEAVE(Dst& second_half, Dst& first_half, const Src& odd, const Src& even,
                                       pto_detail::Operand<Events>... events) {
  static_assert(pto_detail::kIsOnA5<Dst>, "Only the 950 has TINTERLEAVE");
  pto_detail::check_rows_of_TINTERLEAVE<Dst, Src>();
  return TILEPOD_ISSUE(TINTERLEAVE, {}, first_half, second_half, even, odd);
}

template <typename Dst, typename Src, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TDEINTERLEAVE(Dst& odd, Dst& even, const Src& second_half, const Src& first_half,
                                         pto_detail::Operand<Events>... events) {
  static_assert(pto_detail::kIsOnA5<Dst>, "Only the 950 has TDEINTERLEAVE");
  pto_detail::check_rows_of_TDEINTERLEAVE<Dst, Src>();
  return TILEPOD_ISSUE(TDEINTERLEAVE, {}, even, odd, first_half, second_half);
}

template <typename Dst, typename Src, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TDEINTERLEAVE(Dst& odd, Dst& even, const Src& src, pto_detail::Operand<Events>... events) {
  static_assert(pto_detail::kIsOnA5<Dst>, "Only the 950 has TDEINTERLEAVE");
  pto_detail::check_rows_of_TDEINTERLEAVE<Dst, Src>();
  return TILEPOD_ISSUE(TDEINTERLEAVE, {}, even, odd, src);
}

}  // namespace pto
