// What the vendor's headers refuse of the vector instructions that tilepod can run.
#pragma once

#include "pto/common/pto_tile.hpp"
#include "tilepod/front/vector.hpp"

namespace pto::pto_detail {

/// The element type of an instruction's tile number `kIndex`, or of its last one if it has fewer.
template <int kIndex, typename First, typename... Others>
constexpr auto element_at() {
  if constexpr (kIndex == 0 || sizeof...(Others) == 0) {
    return typename First::DType{};
  } else {
    return element_at<kIndex - 1, Others...>();
  }
}

template <typename Dst, typename Mask, typename A, typename B, typename Tmp>
constexpr void check_selection_strictly() {
  TILEPOD_STRICTLY((std::is_same_v<Dst, A> && std::is_same_v<Dst, B>),
                   "TSEL: the destination and both sources must have one tile type");
}

template <tilepod::front::VectorOp kOp, typename... Tiles>
constexpr void check_vector_strictly() {
  using tilepod::kIsOneOf;
  using V = tilepod::front::VectorOp;
  using T = decltype(element_at<0, Tiles...>());
  TILEPOD_STRICTLY(kOp != V::TADDC && kOp != V::TSUBC && kOp != V::TADDSC && kOp != V::TSUBSC,
                   "TADDC, TSUBC, TADDSC and TSUBSC exist only in the vendor's CPU simulator; use two instructions");
  if constexpr (!kIsA5) {
    TILEPOD_STRICTLY(((kOp != V::TFMOD && kOp != V::TFMODS) || kIsOneOf<T, float>), "TFMOD and TFMODS take only float");
    TILEPOD_STRICTLY((kOp != V::TOR || std::is_integral_v<T>), "TOR takes only integers");
    TILEPOD_STRICTLY((kOp != V::TAND || !kIsOneOf<T, float>), "TAND does not take float");
    TILEPOD_STRICTLY((kOp != V::TPRELU || kIsOneOf<decltype(element_at<3, Tiles...>()), uint8_t>),
                     "TPRELU: the tile for scratch holds uint8_t");
    TILEPOD_STRICTLY((kOp != V::TCMPS || !kIsOneOf<decltype(element_at<1, Tiles...>()), int16_t, uint16_t>),
                     "TCMPS does not take integers of 16 bits");
    if constexpr (kOp == V::TSEL) check_selection_strictly<Tiles...>();
    TILEPOD_STRICTLY((kOp != V::TCI || sizeof...(Tiles) == 1 || kIsOneOf<T, int16_t, int32_t, half, float>),
                     "TCI with a tile for scratch takes int16_t, int32_t, half or float");
  }
}

}  // namespace pto::pto_detail
