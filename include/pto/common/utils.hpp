// Helpers that kernels borrow from the vendor's library.
#pragma once

#include "pto/common/pto_tile.hpp"
#include "tilepod/prelude.hpp"

#ifdef PTO_NPU_ARCH_A5
#define PTO_UBUF_SIZE_BYTES (256U * 1024U)
#else
#define PTO_UBUF_SIZE_BYTES (192U * 1024U)
#endif

#define PTO_CEIL(count, unit) (((count) + (unit)-1) / (unit) * (unit))
#define PTO_DIV_ROUNDUP(count, unit) (((count) + (unit)-1) / (unit))

namespace pto {

template <typename Count, typename Unit>
constexpr auto CeilDivision(Count count, Unit unit) -> decltype(count / unit) {
  return unit == 0 ? 0 : (count + unit - 1) / unit;
}

template <typename Count, typename Unit>
constexpr auto CeilAlignment(Count count, Unit unit) -> decltype(count / unit) {
  return CeilDivision(count, unit) * unit;
}

/// One in how many elements the pattern takes.
template <MaskPattern kPattern>
constexpr int GetTimesByMask() {
  return kPattern == MaskPattern::P1111 ? 1 : kPattern <= MaskPattern::P1010 ? 2 : 4;
}

enum class TileLayoutCustom : std::uint8_t { ND, DN, NZ, ZN, ZZ, NONE };

template <typename TileData>
constexpr TileLayoutCustom GetTileLayoutCustom() {
  using L = TileLayoutCustom;
  if (!TileData::isBoxedLayout) return TileData::isRowMajor ? L::ND : L::DN;
  if (TileData::isInnerRowMajor) return TileData::isRowMajor ? L::ZZ : L::NZ;
  return TileData::isRowMajor ? L::ZN : L::NONE;
}

/// Admits the first `count` elements of each repeat.
TILEPOD_INLINE void SetContinuousMask(unsigned count) {
  set_vector_mask(tilepod::isa::high_mask_of(count), tilepod::isa::lowest_bits(count));
}

template <typename T>
TILEPOD_INLINE void SetFullVecMaskByDType() {
  set_vector_mask(~uint64_t{0}, ~uint64_t{0});
}

}  // namespace pto
