// Instructions that fill a tile with constants, sequences or padding.
#pragma once

#include "pto/instructions/vector/forms.hpp"

namespace pto {
namespace pto_detail {

template <typename Dst, typename T>
constexpr void check_sequence() {
  pto_detail::check_rows_of_TCI<Dst>();
  static_assert(tilepod::kIsOneOf<T, typename Dst::DType>, "TCI: the start must have the tile's element type");
}

}  // namespace pto_detail

template <typename Dst, TILEPOD_EVENTS, pto_detail::IfTiles<Dst> = 0>
TILEPOD_INLINE RecordEvent TEXPANDS(Dst& dst, typename Dst::DType scalar, pto_detail::Operand<Events>... events) {
  pto_detail::check_elements_of_TEXPANDS<Dst>();
  static_assert(Dst::Loc == TileType::Vec || Dst::Loc == TileType::Mat, "TEXPANDS fills a Vec or Mat tile");
  return TILEPOD_ISSUE(TEXPANDS, {&scalar}, dst);
}

template <typename Dst, typename T, int kDescending, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TCI(Dst& dst, T start, pto_detail::Operand<Events>... events) {
  pto_detail::check_sequence<Dst, T>();
  return TILEPOD_ISSUE(TCI, {&start, kDescending != 0 ? tilepod::front::kDescending : 0}, dst);
}

template <typename Dst, typename Tmp, typename T, int kDescending, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TCI(Dst& dst, T start, const Tmp& tmp, pto_detail::Operand<Events>... events) {
  pto_detail::check_sequence<Dst, T>();
  constexpr int kFlags = tilepod::front::kHasTmp | (kDescending != 0 ? tilepod::front::kDescending : 0);
  return TILEPOD_ISSUE(TCI, {&start, kFlags}, dst, tmp);
}

template <typename Dst, int kIsUpper, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TTRI(Dst& dst, int diagonal, pto_detail::Operand<Events>... events) {
  pto_detail::check_rows_of_TTRI<Dst>();
  static_assert(kIsUpper == 0 || kIsUpper == 1, "TTRI: 0 asks for the lower triangle, and 1 for the upper");
  return TILEPOD_ISSUE(TTRI, {&diagonal, kIsUpper != 0 ? tilepod::front::kUpperTriangle : 0}, dst);
}

using TRandomKey = std::uint32_t[2];
using TRandomCounter = std::uint32_t[4];

template <std::uint16_t kRounds = 10, typename Dst, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TRANDOM(Dst& dst, const TRandomKey& key, const TRandomCounter& counter,
                                   pto_detail::Operand<Events>... events) {
  pto_detail::check_rows_of_TRANDOM<Dst>();
  static_assert(pto_detail::kIsOnA5<Dst> && (kRounds == 7 || kRounds == 10),
                "Only the 950 has TRANDOM, with 7 or 10 rounds");
  const std::uint32_t state[] = {key[0], key[1], counter[0], counter[1], counter[2], counter[3]};
  return TILEPOD_ISSUE(TRANDOM, {&state, 0, kRounds}, dst);
}

template <TFillPadMode kMode = TFillPadMode::Normal, typename Dst, typename Src, TILEPOD_EVENTS,
          std::enable_if_t<Dst::Loc != TileType::Mat, int> = 0>
TILEPOD_INLINE RecordEvent TFILLPAD(Dst& dst, const Src& src, pto_detail::Operand<Events>... events) {
  TILEPOD_CHECK_PADDING(TFILLPAD);
  static_assert(kMode != TFillPadMode::Normal || (Dst::Rows == Src::Rows && Dst::Cols == Src::Cols),
                "TFILLPAD: both tiles must have the same rows and columns; TFillPadMode::Expand fills a larger one");
  return TILEPOD_ISSUE(TFILLPAD, {}, dst, src);
}

template <typename Mat, PadValue kPad = PadValue::Zero, TILEPOD_EVENTS,
          std::enable_if_t<Mat::Loc == TileType::Mat, int> = 0>
TILEPOD_INLINE RecordEvent TFILLPAD(Mat& dst, const Mat& src, pto_detail::Operand<Events>... events) {
  pto_detail::check_elements_of_TFILLPAD<Mat>();
  static_assert(pto_detail::kIsNZ<Mat> && (kPad == PadValue::Zero || kPad == PadValue::Null),
                "TFILLPAD: a Mat tile must have the NZ layout, and is padded with zeros");
  return TILEPOD_ISSUE(TFILLPAD, {}, dst, src);
}

}  // namespace pto
