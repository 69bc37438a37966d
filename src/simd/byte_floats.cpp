// Both directions look up tables, which all follow from the values that a type's codes have.
#include "simd/byte_floats.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "simd/per_target.hpp"
#include "tilepod/isa/byte_floats.hpp"

#ifndef TILEPOD_SIMD_CODE_TABLES
#define TILEPOD_SIMD_CODE_TABLES
namespace tilepod::simd {
namespace {

/// No type has more than three bits of fraction, so a float's exponent and those three tell its code.
constexpr int kBitsBelowKey = 20;

struct CodeTables {
  explicit CodeTables(ElementType type) : sign(isa::sign_bit_of(type)), has_negative_zero(type != ElementType::HiF8) {
    std::vector<float> finite;
    for (int code = is_pair(type) ? 15 : 255; code >= 0; --code) {
      const float value = values[code] = isa::value_of_code(type, code);
      if (std::isnan(value)) nan = has_negative_zero ? sign - 1 : code;
      if (std::isfinite(value) && !std::signbit(value)) finite.push_back(value);
    }
    std::ranges::sort(finite);
    largest = finite.back();
    const auto* infinity = std::ranges::find(values, INFINITY);
    codes.fill(infinity != values.end() ? static_cast<std::int32_t>(infinity - values.begin()) : nan);
    for (const float value : finite) {
      codes[std::bit_cast<std::uint32_t>(value) >> kBitsBelowKey] =
          static_cast<std::int32_t>(std::ranges::find(values, value) - values.begin());
    }
    // HiFloat8's infinity stands where the next value would.
    if (type == ElementType::HiF8) finite.push_back(largest * 1.5F);
    for (int exponent = 0; float& step : steps) {
      const auto above = std::ranges::upper_bound(finite.begin(), finite.end() - 1, std::ldexp(1.0F, exponent++ - 127));
      step = above[0] - above[-1];
    }
  }

  std::array<float, 256> values{};
  std::array<float, 256> steps{};  // between the type's values, by a float's exponent
  std::array<std::int32_t, 1 << (31 - kBitsBelowKey)> codes{};
  float largest = 0;
  std::int32_t nan = 0;
  std::int32_t sign;
  bool has_negative_zero;
};

}  // namespace
}  // namespace tilepod::simd
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/byte_floats.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilepod::simd::HWY_NAMESPACE {

// These take a byte for each code, and round `count` up to whole vectors.

void decode(const CodeTables& tables, float* dst, const std::uint8_t* src, std::size_t count) {
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Ints codes = hn::PromoteTo(kInts, load(hn::Rebind<std::uint8_t, decltype(kInts)>(), src + i));
    store(hn::GatherIndex(kFloats, tables.values.data(), codes), dst + i);
  }
}

void encode(const CodeTables& tables, const Conversion& conversion, std::uint8_t* dst, const float* src,
            std::size_t count) {
  const Floats limit = hn::Set(kFloats, conversion.saturate || is_pair(conversion.to) ? tables.largest : INFINITY);
  const Ints sign = hn::Set(kInts, tables.sign);
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Floats value = load(kFloats, src + i);
    const Floats step =
        hn::GatherIndex(kFloats, tables.steps.data(), hn::ShiftRight<23>(hn::BitCast(kInts, hn::Abs(value))));
    const Floats rounded = hn::Min(hn::Abs(round_to_whole(value / step, conversion.rounding) * step), limit);
    Ints code = hn::GatherIndex(kInts, tables.codes.data(), hn::ShiftRight<kBitsBelowKey>(hn::BitCast(kInts, rounded)));
    code = hn::IfThenElse(hn::RebindMask(kInts, hn::IsNaN(value)), hn::Set(kInts, tables.nan), code);
    const Ints with_sign = code | (hn::ShiftRight<31>(hn::BitCast(kInts, value)) & sign);
    code = tables.has_negative_zero ? with_sign : hn::IfThenZeroElse(code == hn::Zero(kInts), with_sign);
    store_low_bits<std::uint8_t>(hn::BitCast(kWords, code), dst + i);
  }
}

}  // namespace tilepod::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilepod::simd {
namespace {

constexpr std::size_t kChunk = 512;

const CodeTables& tables_of(ElementType type) {
  using enum ElementType;
  static const std::array tables = {CodeTables(F8E4M3), CodeTables(F8E5M2), CodeTables(HiF8),
                                    CodeTables(F8E8M0), CodeTables(F4E2M1), CodeTables(F4E1M2)};
  return tables[static_cast<int>(type) - static_cast<int>(F8E4M3)];
}

void widen_chunk(const Conversion& conversion, void* dst, const std::uint8_t* src, std::size_t count) {
  static constexpr auto kCopies = TILEPOD_PER_TARGET(decode);
  std::uint8_t codes[kChunk] = {};
  float floats[kChunk];
  if (!is_pair(conversion.from)) std::copy_n(src, count, codes);
  for (std::size_t i = 0; is_pair(conversion.from) && i < (count + 1) / 2; ++i) {
    codes[2 * i] = src[i] & 15;
    codes[2 * i + 1] = src[i] >> 4;
  }
  for_selected_target(kCopies)(tables_of(conversion.from), floats, codes, count);
  if (conversion.to == ElementType::F32) return void(std::memcpy(dst, floats, count * sizeof(float)));
  convert({conversion.to, ElementType::F32, conversion.rounding}, dst, floats, count);
}

void narrow_chunk(const Conversion& conversion, std::uint8_t* dst, const void* src, std::size_t count) {
  static constexpr auto kCopies = TILEPOD_PER_TARGET(encode);
  float floats[kChunk] = {};
  std::uint8_t codes[kChunk] = {};
  conversion.from == ElementType::F32 ? void(std::memcpy(floats, src, count * sizeof(float)))
                                      : convert({ElementType::F32, conversion.from}, floats, src, count);
  for_selected_target(kCopies)(tables_of(conversion.to), conversion, codes, floats, count);
  if (!is_pair(conversion.to)) return void(std::copy_n(codes, count, dst));
  for (std::size_t i = 0; i < (count + 1) / 2; ++i) dst[i] = codes[2 * i] | codes[2 * i + 1] << 4;
}

}  // namespace

void convert_byte_floats(const Conversion& conversion, void* dst, const void* src, std::size_t count) {
  for (std::size_t done = 0; done < count; done += kChunk) {
    const auto offset = [done](ElementType type) { return is_pair(type) ? done / 2 : done * size_of(type); };
    auto* to = static_cast<std::uint8_t*>(dst) + offset(conversion.to);
    const auto* from = static_cast<const std::uint8_t*>(src) + offset(conversion.from);
    const std::size_t chunk = std::min(kChunk, count - done);
    is_byte_float(conversion.from) ? widen_chunk(conversion, to, from, chunk)
                                   : narrow_chunk(conversion, to, from, chunk);
  }
}

}  // namespace tilepod::simd
#endif
