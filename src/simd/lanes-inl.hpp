// Moves elements between memory and vector lanes. Compiled once per target, hence Highway's toggling guard.
#if defined(TILEPOD_SIMD_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEPOD_SIMD_LANES_INL
#undef TILEPOD_SIMD_LANES_INL
#else
#define TILEPOD_SIMD_LANES_INL
#endif

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "tilepod/isa/element.hpp"

// Highway's software conversions to and from half get rounding, infinity and NaN wrong.
#undef TILEPOD_NATIVE_HALF
#define TILEPOD_NATIVE_HALF (HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_NEON)

HWY_BEFORE_NAMESPACE();
namespace tilepod::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Half = hwy::float16_t;
using Bfloat = hwy::bfloat16_t;

using Floats = hn::Vec<hn::ScalableTag<float>>;
using Words = hn::Vec<hn::ScalableTag<std::uint32_t>>;
using Ints = hn::Vec<hn::ScalableTag<std::int32_t>>;
inline constexpr hn::ScalableTag<float> kFloats;
inline constexpr hn::ScalableTag<std::uint32_t> kWords;
inline constexpr hn::ScalableTag<std::int32_t> kInts;
inline constexpr std::size_t kLanes = hn::MaxLanes(kFloats);

template <class T>
inline constexpr bool kIsShortFloat = std::is_same_v<T, Half> || std::is_same_v<T, Bfloat>;

/// Unaligned, and through memcpy where a "vector" is a scalar that the compiler may assume aligned and unaliased.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load(Tag tag, const void* from) {
#if HWY_TARGET == HWY_SCALAR
  hn::TFromD<Tag> lane;
  std::memcpy(&lane, from, sizeof lane);
  return hn::LoadU(tag, &lane);
#else
  return hn::LoadU(tag, static_cast<const hn::TFromD<Tag>*>(from));
#endif
}

template <class Vector>
HWY_INLINE void store(Vector lanes, void* to) {
#if HWY_TARGET == HWY_SCALAR
  std::memcpy(to, &lanes.raw, sizeof lanes.raw);
#else
  hn::StoreU(lanes, hn::DFromV<Vector>(), static_cast<hn::TFromV<Vector>*>(to));
#endif
}

/// Copies at most one vector of bytes.
HWY_INLINE void copy_partial(void* to, const void* from, std::size_t bytes) {
#if HWY_TARGET == HWY_AVX3
  const hn::ScalableTag<std::uint8_t> tag;
  const auto wanted = hn::FirstN(tag, bytes);
  hn::BlendedStore(hn::MaskedLoad(wanted, tag, static_cast<const std::uint8_t*>(from)), wanted, tag,
                   static_cast<std::uint8_t*>(to));
#else
  std::memcpy(to, from, bytes);
#endif
}

template <class T>
HWY_INLINE void store_low_bits(Words words, void* to) {
  if constexpr (sizeof(T) == 4) {
    store(words, to);
  } else {
    store(hn::TruncateTo(hn::Rebind<hwy::UnsignedFromSize<sizeof(T)>, decltype(kWords)>(), words), to);
  }
}

/// The value of the half or bfloat16 in the low 16 bits of each lane.
template <class T>
HWY_INLINE Floats from_bits(Words bits) {
  if constexpr (std::is_same_v<T, Bfloat>) {
    return hn::BitCast(kFloats, hn::ShiftLeft<16>(bits));
  } else {
#if TILEPOD_NATIVE_HALF
    const auto packed = hn::TruncateTo(hn::Rebind<std::uint16_t, decltype(kWords)>(), bits);
    return hn::PromoteTo(kFloats, hn::BitCast(hn::Rebind<Half, decltype(kWords)>(), packed));
#else
    const Ints magnitude = hn::BitCast(kInts, bits) & hn::Set(kInts, 0x7fff);
    const Ints rebias = hn::Set(kInts, (127 - 15) << 23);
    const Ints normal = hn::ShiftLeft<13>(magnitude) + rebias;
    const Ints subnormal = hn::BitCast(kInts, hn::ConvertTo(kFloats, magnitude) * hn::Set(kFloats, 0x1p-24F));
    Ints value = hn::IfThenElse(magnitude < hn::Set(kInts, 0x400), subnormal, normal);
    value = hn::IfThenElse(magnitude > hn::Set(kInts, 0x7bff), normal + rebias, value);
    return hn::CopySignToAbs(hn::BitCast(kFloats, value), hn::BitCast(kFloats, hn::ShiftLeft<16>(bits)));
#endif
  }
}

HWY_INLINE Floats round_to_whole(Floats value, Rounding rounding) {
  const Floats magnitude = hn::Abs(value);
  const Floats one = hn::Set(kFloats, 1);
  // Floats from 2^23 up have no fraction, so adding it rounds to nearest even.
  const Floats aligner = hn::IfThenElseZero(magnitude < hn::Set(kFloats, 0x1p23F), hn::Set(kFloats, 0x1p23F));
  const Floats nearest = (magnitude + aligner) - aligner;
  if (rounding == Rounding::NearestEven) return hn::CopySign(nearest, value);

  const Floats down = nearest - hn::IfThenElseZero(nearest > magnitude, one);
  const Floats up = nearest + hn::IfThenElseZero(nearest < magnitude, one);
  Floats result = down;
  if (rounding == Rounding::NearestAway) {
    result = hn::IfThenElse(magnitude - down < hn::Set(kFloats, 0.5F), down, up);
  } else if (rounding == Rounding::Floor) {
    result = hn::IfThenElse(value < hn::Zero(kFloats), up, down);
  } else if (rounding == Rounding::Ceil) {
    result = hn::IfThenElse(value < hn::Zero(kFloats), down, up);
  } else if (rounding == Rounding::Odd) {
    const auto odd = hn::TestBit(hn::BitCast(kWords, down + aligner), hn::Set(kWords, 1));
    result = hn::IfThenElse(hn::RebindMask(kFloats, odd), down, up);
  }
  return hn::CopySign(result, value);
}

/// Shifts right, rounding to nearest even.
template <int kBits>
HWY_INLINE Words shift_rounding(Words words) {
  const Words odd = hn::ShiftRight<kBits>(words) & hn::Set(kWords, 1);
  return hn::ShiftRight<kBits>(words + odd + hn::Set(kWords, (1U << (kBits - 1)) - 1));
}

/// The bits of the nearest half or bfloat16, ties to even.
template <class T>
HWY_INLINE Words to_bits(Floats value) {
  const Words bits = hn::BitCast(kWords, value);
  if constexpr (std::is_same_v<T, Bfloat>) {
    const Words quiet_nan = hn::ShiftRight<16>(bits) | hn::Set(kWords, 0x40);
    return hn::IfThenElse(hn::RebindMask(kWords, hn::IsNaN(value)), quiet_nan, shift_rounding<16>(bits));
  } else {
#if TILEPOD_NATIVE_HALF
    const auto halves = hn::DemoteTo(hn::Rebind<Half, decltype(kWords)>(), value);
    return hn::PromoteTo(kWords, hn::BitCast(hn::Rebind<std::uint16_t, decltype(kWords)>(), halves));
#else
    const Floats magnitude = hn::Abs(value);
    const Words normal = shift_rounding<13>(hn::BitCast(kWords, magnitude) - hn::Set(kWords, (127 - 15) << 23));
    // The last place of 0.5f is that of a subnormal half, so the addition does the rounding.
    const Floats aligner = hn::Set(kFloats, 0.5F);
    const Words subnormal = hn::BitCast(kWords, magnitude + aligner) - hn::BitCast(kWords, aligner);
    const Words quiet_nan = (hn::ShiftRight<13>(bits) & hn::Set(kWords, 0x3ff)) | hn::Set(kWords, 0x7e00);
    Words result = hn::IfThenElse(hn::RebindMask(kWords, magnitude < hn::Set(kFloats, 0x1p-14F)), subnormal,
                                  hn::Min(normal, hn::Set(kWords, 0x7c00)));
    result = hn::IfThenElse(hn::RebindMask(kWords, hn::IsNaN(value)), quiet_nan, result);
    return result | (hn::ShiftRight<16>(bits) & hn::Set(kWords, 0x8000));
#endif
  }
}

/// Loads kLanes elements. Exact but for int32_t, which rounds to nearest even.
template <class T>
HWY_INLINE Floats load_floats(const void* from) {
  if constexpr (std::is_same_v<T, float>) {
    return load(kFloats, from);
  } else if constexpr (std::is_same_v<T, Half> && TILEPOD_NATIVE_HALF) {
    return hn::PromoteTo(kFloats, load(hn::Rebind<T, decltype(kFloats)>(), from));
  } else if constexpr (kIsShortFloat<T>) {
    return from_bits<T>(hn::PromoteTo(kWords, load(hn::Rebind<std::uint16_t, decltype(kWords)>(), from)));
  } else if constexpr (std::is_same_v<T, std::int32_t>) {
    return hn::ConvertTo(kFloats, load(kInts, from));
  } else {
    return hn::ConvertTo(kFloats, hn::PromoteTo(kInts, load(hn::Rebind<T, decltype(kInts)>(), from)));
  }
}

/// Stores kLanes elements of a floating type, rounding to nearest even.
template <class T>
HWY_INLINE void store_floats(Floats value, void* to) {
  if constexpr (std::is_same_v<T, float>) {
    store(value, to);
  } else if constexpr (std::is_same_v<T, Half> && TILEPOD_NATIVE_HALF) {
    store(hn::DemoteTo(hn::Rebind<T, decltype(kFloats)>(), value), to);
  } else {
    store_low_bits<T>(to_bits<T>(value), to);
  }
}

}  // namespace tilepod::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
