// Instructions that sort records of a score and an index, and the histogram for sorting by radix.
#pragma once

#include "pto/instructions/vector/rules.hpp"

namespace pto {

/// How many records a merge has taken from each list.
struct MrgSortExecutedNumList {
  std::uint16_t mrgSortList0, mrgSortList1, mrgSortList2, mrgSortList3;
};

namespace pto_detail {

template <typename Dst, typename Src, typename Index>
constexpr void check_sort() {
  check_rows_of_TSORT32<Dst, Src>();
  static_assert(kAreRows<Index> && tilepod::kIsOneOf<typename Index::DType, uint32_t>,
                "TSORT32: the indices must be a row-major Vec tile of uint32_t");
}

template <typename... Tiles>
constexpr void check_merge() {
  check_rows_of_TMRGSORT<Tiles...>();
  static_assert(((Tiles::Rows == 1) && ...), "TMRGSORT takes tiles of one row");
}

template <bool kStopsAtFirstEnd, typename Dst, typename Tmp, typename... Lists>
TILEPOD_INLINE RecordEvent merge(Dst& dst, MrgSortExecutedNumList& taken, const Tmp& tmp, const Lists&... lists) {
  check_merge<Dst, Tmp, Lists...>();
  issue<VectorOp::TMRGSORT>({nullptr, kStopsAtFirstEnd ? tilepod::front::kStopsAtFirstEnd : 0}, dst, tmp, lists...);
  if (kStopsAtFirstEnd) taken = __builtin_bit_cast(MrgSortExecutedNumList, tilepod::front::records_merged());
  return {};
}

}  // namespace pto_detail

template <typename Dst, typename Src, typename Index, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TSORT32(Dst& dst, const Src& src, const Index& index,
                                   pto_detail::Operand<Events>... events) {
  pto_detail::check_sort<Dst, Src, Index>();
  return TILEPOD_ISSUE(TSORT32, {}, dst, src, index);
}

template <typename Dst, typename Src, typename Index, typename Tmp, TILEPOD_EVENTS, pto_detail::IfTiles<Tmp> = 0>
TILEPOD_INLINE RecordEvent TSORT32(Dst& dst, const Src& src, const Index& index, const Tmp& tmp,
                                   pto_detail::Operand<Events>... events) {
  pto_detail::check_sort<Dst, Src, Index>();
  return TILEPOD_ISSUE(TSORT32, pto_detail::kWithTmp, dst, src, index, tmp);
}

/// Merges each four neighbouring lists of `length` elements.
template <typename Dst, typename Src, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TMRGSORT(Dst& dst, const Src& src, std::uint32_t length,
                                    pto_detail::Operand<Events>... events) {
  pto_detail::check_merge<Dst, Src>();
  return TILEPOD_ISSUE(TMRGSORT, {&length}, dst, src);
}

template <typename Dst, typename Tmp, typename A, typename B, bool kStopsAtFirstEnd, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TMRGSORT(Dst& dst, MrgSortExecutedNumList& taken, const Tmp& tmp, const A& a, const B& b,
                                    pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  return pto_detail::merge<kStopsAtFirstEnd>(dst, taken, tmp, a, b);
}

template <typename Dst, typename Tmp, typename A, typename B, typename C, bool kStopsAtFirstEnd, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TMRGSORT(Dst& dst, MrgSortExecutedNumList& taken, const Tmp& tmp, const A& a, const B& b,
                                    const C& c, pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  return pto_detail::merge<kStopsAtFirstEnd>(dst, taken, tmp, a, b, c);
}

template <typename Dst, typename Tmp, typename A, typename B, typename C, typename D, bool kStopsAtFirstEnd,
          TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TMRGSORT(Dst& dst, MrgSortExecutedNumList& taken, const Tmp& tmp, const A& a, const B& b,
                                    const C& c, const D& d, pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  return pto_detail::merge<kStopsAtFirstEnd>(dst, taken, tmp, a, b, c, d);
}

template <typename... Lists>
constexpr int GETMRGSORTTMPSIZE() {
  return (Lists::Cols + ...);
}

/// Counts, cumulatively, the values of one byte among the elements whose higher bytes match `prefix`.
template <HistByte kByte, typename Dst, typename Src, typename Prefix, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent THISTOGRAM(Dst& dst, const Src& src, const Prefix& prefix,
                                      pto_detail::Operand<Events>... events) {
  static_assert(pto_detail::kIsOnA5<Dst>, "Only the 950 has THISTOGRAM");
  pto_detail::check_rows_of_THISTOGRAM<Src>();
  static_assert(pto_detail::kAreRows<Dst> && tilepod::kIsOneOf<typename Dst::DType, uint32_t> && Dst::Cols >= 256,
                "THISTOGRAM writes rows of 256 uint32_t");
  static_assert(pto_detail::kArePlain<Prefix> && tilepod::kIsOneOf<typename Prefix::DType, uint8_t>,
                "THISTOGRAM: the higher bytes must be a Vec tile of uint8_t");
  static_assert(static_cast<std::size_t>(kByte) < sizeof(typename Src::DType),
                "THISTOGRAM: the elements have no such byte");
  return TILEPOD_ISSUE(THISTOGRAM, {nullptr, 0, static_cast<int>(kByte)}, dst, src, prefix);
}

}  // namespace pto
