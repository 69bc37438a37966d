// Vector conversions go through float: one loop per source type widens, and one per result type rounds.
#include "simd/convert.hpp"

#include <algorithm>
#include <limits>

#include "simd/byte_floats.hpp"
#include "simd/convert_exact.hpp"
#include "simd/per_target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/convert.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilepod::simd::HWY_NAMESPACE {
namespace {

HWY_INLINE Words one_if(hn::Mask<hn::ScalableTag<float>> condition) {
  return hn::IfThenElseZero(hn::RebindMask(kWords, condition), hn::Set(kWords, 1));
}

/// Corrects the nearest half or bfloat16 by a step, which in sign-magnitude bits is an increment.
template <class T>
HWY_INLINE Words round_to_bits(Floats value, Rounding rounding) {
  const Words nearest = to_bits<T>(value);
  if (rounding == Rounding::NearestEven) return nearest;

  const Floats magnitude = hn::Abs(value);
  const Floats rounded = hn::Abs(from_bits<T>(nearest));
  const Words down = nearest - one_if(rounded > magnitude);
  const Words up = nearest + one_if(rounded < magnitude);
  const auto negative = hn::RebindMask(kWords, value < hn::Zero(kFloats));
  if (rounding == Rounding::NearestAway) {
    const Floats gap_above = hn::Abs(from_bits<T>(up)) - magnitude;
    return hn::IfThenElse(hn::RebindMask(kWords, gap_above == magnitude - rounded), up, nearest);
  }
  if (rounding == Rounding::Floor) return hn::IfThenElse(negative, up, down);
  if (rounding == Rounding::Ceil) return hn::IfThenElse(negative, down, up);
  if (rounding == Rounding::Odd) return down | (up - down);
  return down;
}

/// NaN gives 0, and Highway clamps to int32_t.
HWY_INLINE Ints to_ints(Floats whole) { return hn::ConvertTo(kInts, hn::IfThenZeroElse(hn::IsNaN(whole), whole)); }

template <class T>
HWY_INLINE Ints clamp_to(Floats whole) {
  using Limits = std::numeric_limits<T>;
  return hn::Min(hn::Max(to_ints(whole), hn::Set(kInts, Limits::min())), hn::Set(kInts, Limits::max()));
}

/// Takes away the nearest multiple of 2^32, which is exact. Negative infinity turns into NaN, and so gives 0.
HWY_INLINE Ints wrap_to_ints(Floats whole) {
  whole = hn::IfThenElse(whole == hn::Set(kFloats, __builtin_inff()), hn::Set(kFloats, -1), whole);
  const Floats period = hn::Set(kFloats, 0x1p32F);
  const Floats rest = whole - period * round_to_whole(whole * hn::Set(kFloats, 0x1p-32F), Rounding::NearestEven);
  return to_ints(hn::IfThenElse(rest == hn::Set(kFloats, 0x1p31F), rest - period, rest));
}

/// `count` is a multiple of kLanes.
using Pass = void (*)(Conversion conversion, std::byte* dst, const std::byte* src, std::size_t count);

template <class T>
void widen(Conversion /*conversion*/, std::byte* dst, const std::byte* src, std::size_t count) {
  for (std::size_t i = 0; i < count; i += kLanes) store(load_floats<T>(src + i * sizeof(T)), dst + i * sizeof(float));
}

template <class T>
void narrow(Conversion conversion, std::byte* dst, const std::byte* src, std::size_t count) {
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Floats value = load(kFloats, src + i * sizeof(float));
    std::byte* to = dst + i * sizeof(T);
    if constexpr (std::is_same_v<T, float>) {
      store(round_to_whole(value, conversion.rounding), to);
    } else if constexpr (kIsShortFloat<T>) {
      store_low_bits<T>(round_to_bits<T>(value, conversion.rounding), to);
    } else {
      const Floats whole = round_to_whole(value, conversion.rounding);
      store_low_bits<T>(hn::BitCast(kWords, conversion.saturate ? clamp_to<T>(whole) : wrap_to_ints(whole)), to);
    }
  }
}

template <class T>
void narrow_to_nearest(Conversion /*conversion*/, std::byte* dst, const std::byte* src, std::size_t count) {
  for (std::size_t i = 0; i < count; i += kLanes) {
    store_floats<T>(load(kFloats, src + i * sizeof(float)), dst + i * sizeof(T));
  }
}

/// With its lowest bit set, no value is a tie, and those that were lie just beyond.
template <class T>
void narrow_ties_away(Conversion /*conversion*/, std::byte* dst, const std::byte* src, std::size_t count) {
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Floats value = load(kFloats, src + i * sizeof(float));
    const Floats beyond = hn::Or(value, hn::BitCast(kFloats, hn::Set(kWords, 1)));
    store_floats<T>(hn::IfThenElse(hn::IsInf(value), value, beyond), dst + i * sizeof(T));
  }
}

template <class T>
void keep_low_bits(Conversion /*conversion*/, std::byte* dst, const std::byte* src, std::size_t count) {
  for (std::size_t i = 0; i < count; i += kLanes) {
    store_low_bits<T>(load(kWords, src + i * sizeof(std::uint32_t)), dst + i * sizeof(T));
  }
}

/// Left to the compiler's vectoriser, since Highway's halves of vectors do not exist on every target.
template <class To, class From>
void cast_integers(Conversion /*conversion*/, std::byte* dst, const std::byte* src, std::size_t count) {
  for (std::size_t i = 0; i < count; i += kLanes) {
    From from[kLanes];
    To to[kLanes];
    std::memcpy(from, src + i * sizeof(From), sizeof from);
    for (std::size_t lane = 0; lane < kLanes; ++lane) to[lane] = static_cast<To>(from[lane]);
    std::memcpy(dst + i * sizeof(To), to, sizeof to);
  }
}

/// The conversions between integers that cannot go through float, and that kernels use most.
Pass direct_pass(const Conversion& conversion) {
  const auto [to, from, rounding, saturate] = conversion;
  if (from == ElementType::I32 && to == ElementType::I64) return cast_integers<std::int64_t, std::int32_t>;
  if (saturate) return nullptr;
  if (from == ElementType::I64 && to == ElementType::I32) return cast_integers<std::int32_t, std::int64_t>;
  return from == ElementType::I32 && to == ElementType::I16 ? keep_low_bits<std::int16_t> : nullptr;
}

struct Passes {
  Pass to_float = nullptr;
  Pass from_float = nullptr;
  Pass direct = nullptr;
};

template <class T>
Passes passes_of(Rounding rounding) {
  if constexpr (kIsShortFloat<T>) {
    if (rounding == Rounding::NearestEven) return {widen<T>, narrow_to_nearest<T>};
    if (rounding == Rounding::NearestAway) return {widen<T>, narrow_ties_away<T>};
  }
  return {widen<T>, narrow<T>};
}

Passes passes_of(ElementType type, Rounding rounding) {
  switch (type) {
    case ElementType::I8:
      return passes_of<std::int8_t>(rounding);
    case ElementType::U8:
      return passes_of<std::uint8_t>(rounding);
    case ElementType::I16:
      return passes_of<std::int16_t>(rounding);
    case ElementType::U16:
      return passes_of<std::uint16_t>(rounding);
    case ElementType::I32:
      return passes_of<std::int32_t>(rounding);
    case ElementType::F16:
      return passes_of<Half>(rounding);
    case ElementType::BF16:
      return passes_of<Bfloat>(rounding);
    case ElementType::F32:
      return passes_of<float>(rounding);
    default:
      return {};
  }
}

/// Only int32_t beyond 2^24 changes on its way into a float. Half, and an integer that clamps, are out of range there.
bool float_keeps_enough(const Conversion& conversion) {
  if (conversion.from != ElementType::I32 || conversion.to == ElementType::F16) return true;
  if (conversion.to == ElementType::F32) return conversion.rounding == Rounding::NearestEven;
  return conversion.to != ElementType::BF16 && conversion.saturate;
}

void convert_whole_vectors(const Conversion& conversion, Passes passes, std::byte* dst, const std::byte* src,
                           std::size_t count) {
  if (passes.direct != nullptr) return passes.direct(conversion, dst, src, count);
  if (conversion.from == ElementType::F32) return passes.from_float(conversion, dst, src, count);
  if (conversion.to == ElementType::F32) return passes.to_float(conversion, dst, src, count);
  constexpr std::size_t kChunk = 512;
  HWY_ALIGN std::byte floats[kChunk * sizeof(float)];
  for (std::size_t done = 0; done < count; done += kChunk) {
    const std::size_t chunk = std::min(kChunk, count - done);
    passes.to_float(conversion, floats, src + done * size_of(conversion.from), chunk);
    passes.from_float(conversion, dst + done * size_of(conversion.to), floats, chunk);
  }
}

}  // namespace

void convert(const Conversion& conversion, std::byte* dst, const std::byte* src, std::size_t count) {
  const Passes passes{passes_of(conversion.from, conversion.rounding).to_float,
                      passes_of(conversion.to, conversion.rounding).from_float, direct_pass(conversion)};
  const bool through_float =
      passes.to_float != nullptr && passes.from_float != nullptr && float_keeps_enough(conversion);
  if (!through_float && passes.direct == nullptr) return convert_exact(conversion, dst, src, count);
  const std::size_t rest = count % kLanes;
  const std::size_t whole = count - rest;
  convert_whole_vectors(conversion, passes, dst, src, whole);
  if (rest == 0) return;
  HWY_ALIGN std::byte in[kLanes * sizeof(std::int64_t)] = {};
  HWY_ALIGN std::byte out[kLanes * sizeof(std::int64_t)];
  std::memcpy(in, src + whole * size_of(conversion.from), rest * size_of(conversion.from));
  convert_whole_vectors(conversion, passes, out, in, kLanes);
  std::memcpy(dst + whole * size_of(conversion.to), out, rest * size_of(conversion.to));
}

}  // namespace tilepod::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilepod::simd {

void convert(const Conversion& conversion, void* dst, const void* src, std::size_t count) {
  if (count == 0) return;
  if (is_byte_float(conversion.to) || is_byte_float(conversion.from)) [[unlikely]]
    return convert_byte_floats(conversion, dst, src, count);
  if (conversion.to == conversion.from && conversion.to != ElementType::F32) {
    std::memmove(dst, src, count * size_of(conversion.to));
    return;
  }
  static constexpr auto kCopies = TILEPOD_PER_TARGET(convert);
  for_selected_target(kCopies)(conversion, static_cast<std::byte*>(dst), static_cast<const std::byte*>(src), count);
}

}  // namespace tilepod::simd
#endif
