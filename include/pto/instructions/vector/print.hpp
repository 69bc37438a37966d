// TPRINT: tiles and tensors on standard output.
#pragma once

#include "pto/instructions/vector/rules.hpp"

namespace pto {
namespace pto_detail {

constexpr int width_of(PrintFormat format) { return format == PrintFormat::Width10_Precision6 ? 10 : 8; }
constexpr int precision_of(PrintFormat format) {
  return format == PrintFormat::Width10_Precision6 ? 6 : (format == PrintFormat::Width8_Precision2 ? 2 : 4);
}

}  // namespace pto_detail

template <PrintFormat kFormat = PrintFormat::Width8_Precision4, typename Data>
TILEPOD_INLINE void TPRINT(const Data& data) {
  if constexpr (pto_detail::kIsTensor<Data>) {
    tilepod::front::print_tensor(data.describe(), pto_detail::width_of(kFormat), pto_detail::precision_of(kFormat));
  } else {
    static_assert(Data::Loc == TileType::Vec, "TPRINT of a Mat or Acc tile also takes a GlobalTensor to copy it to");
    tilepod::front::print_tile(data.describe(), nullptr, pto_detail::width_of(kFormat),
                               pto_detail::precision_of(kFormat));
  }
}

template <PrintFormat kFormat = PrintFormat::Width8_Precision4, typename TileData, typename GlobalData>
TILEPOD_INLINE void TPRINT(const TileData& tile, const GlobalData& staging) {
  static_assert(TileData::Loc == TileType::Acc || (TileData::Loc == TileType::Mat && !pto_detail::kIsA5),
                "TPRINT with a GlobalTensor prints an Acc tile, or before the 950 a Mat tile");
  const tilepod::front::TensorRef tensor = staging.describe();
  tilepod::front::print_tile(tile.describe(), &tensor, pto_detail::width_of(kFormat),
                             pto_detail::precision_of(kFormat));
}

}  // namespace pto
