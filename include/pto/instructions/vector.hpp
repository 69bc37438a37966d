// The vector unit's instructions.
#pragma once

#include "pto/common/event.hpp"
#include "pto/common/pto_tile.hpp"

namespace pto {
namespace detail {

template <typename T>
inline constexpr bool kHasVectorArithmetic =
    tilepod::kIsOneOf<T, std::int16_t, std::int32_t, half, float> ||
    (kIsA5 && tilepod::kIsOneOf<T, std::int8_t, std::uint8_t, std::uint16_t, std::uint32_t, bfloat16_t>);

template <typename Dst, typename... Sources>
constexpr void check_addition() {
  static_assert(Dst::Loc == TileType::Vec && ((Sources::Loc == TileType::Vec) && ...), "TADD and TADDS take Vec tiles");
  static_assert(kIsND<Dst> && (kIsND<Sources> && ...), "TADD and TADDS take row-major tiles");
  static_assert((kSameElement<Dst, Sources> && ...), "TADD and TADDS: all tiles must have the same element type");
  static_assert(kHasVectorArithmetic<typename Dst::DType>,
                "TADD and TADDS take int16_t, int32_t, half or float; the 950 adds bfloat16_t and the other integers "
                "up to 32 bits");
}

template <typename To, typename From>
constexpr bool converts() {
  using std::int16_t, std::int32_t, std::int64_t, std::int8_t, std::uint16_t, std::uint32_t, std::uint8_t;
  using tilepod::kIsOneOf;
  if (kIsOneOf<From, float>) return kIsOneOf<To, float, half, bfloat16_t, int16_t, int32_t, int64_t>;
  if (kIsOneOf<From, half>) return kIsOneOf<To, float, int32_t, int16_t, int8_t, uint8_t>;
  if (kIsOneOf<From, bfloat16_t>) return kIsOneOf<To, float, int32_t> || (kIsA5 && kIsOneOf<To, half>);
  if (kIsOneOf<From, int64_t>) return kIsOneOf<To, float, int32_t>;
  if (kIsOneOf<From, int32_t>) {
    return kIsOneOf<To, float, int16_t, int64_t> || (kIsA5 ? kIsOneOf<To, uint16_t, uint8_t> : kIsOneOf<To, half>);
  }
  if (kIsOneOf<From, int16_t>) return kIsOneOf<To, half, float> || (kIsA5 && kIsOneOf<To, uint8_t, uint32_t, int32_t>);
  if (kIsOneOf<From, int8_t>) return kIsOneOf<To, half> || (kIsA5 && kIsOneOf<To, int16_t, int32_t>);
  if (kIsOneOf<From, uint8_t>) return kIsOneOf<To, half> || (kIsA5 && kIsOneOf<To, uint16_t>);
  return kIsA5 && kIsOneOf<From, uint32_t> && kIsOneOf<To, uint8_t, uint16_t, int16_t>;
}

constexpr tilepod::Rounding rounding_of(RoundMode mode) {
  return mode == RoundMode::CAST_NONE ? tilepod::Rounding::NearestEven
                                      : static_cast<tilepod::Rounding>(static_cast<int>(mode) - 1);
}

}  // namespace detail

template <typename Dst, typename Src0, typename Src1, typename... Events, detail::IfEvents<Events...> = 0>
TILEPOD_INLINE RecordEvent TADD(Dst& dst, const Src0& a, const Src1& b, const Events&... events) {
  detail::check_addition<Dst, Src0, Src1>();
  TSYNC(events...);
  tilepod::entry::add(dst.describe(), a.describe(), b.describe());
  return {};
}

template <typename Dst, typename Src, typename... Events, detail::IfEvents<Events...> = 0>
TILEPOD_INLINE RecordEvent TADDS(Dst& dst, const Src& src, typename Src::DType scalar, const Events&... events) {
  detail::check_addition<Dst, Src>();
  TSYNC(events...);
  tilepod::entry::add_scalar(dst.describe(), src.describe(), &scalar);
  return {};
}

template <typename Dst, typename Src, typename... Events, detail::IfEvents<Events...> = 0>
TILEPOD_INLINE RecordEvent TCVT(Dst& dst, const Src& src, RoundMode mode, SaturationMode saturation,
                                const Events&... events) {
  static_assert(Dst::Loc == TileType::Vec && Src::Loc == TileType::Vec && detail::kIsND<Dst> && detail::kIsND<Src>,
                "TCVT takes row-major Vec tiles");
  static_assert(detail::converts<typename Dst::DType, typename Src::DType>(),
                "TCVT: the chip has no conversion between these two element types; go through float or half");
  TSYNC(events...);
  tilepod::entry::convert(dst.describe(), src.describe(), detail::rounding_of(mode), saturation == SaturationMode::ON);
  return {};
}

template <typename Dst, typename Src, typename... Events, detail::IfEvents<Events...> = 0>
TILEPOD_INLINE RecordEvent TCVT(Dst& dst, const Src& src, RoundMode mode, const Events&... events) {
  return TCVT(dst, src, mode, SaturationMode::ON, events...);
}

}  // namespace pto
