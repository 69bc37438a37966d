// The chip's 16-bit floating types. They are structs so that every compiler and CPU lays out and names them alike.
#pragma once

#include <cstdint>
#include <type_traits>

namespace tilepod {

/// Without a branch, which would count as a kernel's scalar work.
constexpr std::uint32_t choose_bits(bool condition, std::uint32_t then, std::uint32_t otherwise) {
  return otherwise ^ ((then ^ otherwise) & -static_cast<std::uint32_t>(condition));
}

struct HalfFormat {
  static constexpr std::uint16_t encode(float value) {
    const auto bits = __builtin_bit_cast(std::uint32_t, value);
    const std::uint32_t sign = (bits >> 16) & 0x8000U;
    const std::uint32_t magnitude = bits & 0x7fffffffU;
    const bool is_tiny = magnitude < 0x38800000U;
    // Adding 0.5 leaves exactly a subnormal's precision, and the addition rounds to nearest even.
    const float shifted = __builtin_bit_cast(float, choose_bits(is_tiny, magnitude, 0)) + 0.5F;
    const std::uint32_t finite = choose_bits(is_tiny, __builtin_bit_cast(std::uint32_t, shifted) - 0x3f000000U,
                                             (magnitude - 0x38000000U + 0xfffU + ((magnitude >> 13) & 1U)) >> 13);
    const std::uint32_t beyond = choose_bits(magnitude > 0x7f800000U, 0x7e00U | ((magnitude >> 13) & 0x1ffU), 0x7c00U);
    return sign | choose_bits(magnitude >= 0x477ff000U, beyond, finite);
  }

  static constexpr float decode(std::uint16_t bits) {
    const std::uint32_t sign = (bits & 0x8000U) << 16;
    const std::uint32_t magnitude = bits & 0x7fffU;
    const auto subnormal = __builtin_bit_cast(std::uint32_t, static_cast<float>(bits & 0x3ff) * 0x1p-24F);
    const std::uint32_t normal = (magnitude << 13) + choose_bits(magnitude >= 0x7c00U, 0x70000000U, 0x38000000U);
    return __builtin_bit_cast(float, sign | choose_bits(magnitude < 0x400U, subnormal, normal));
  }
};

struct BFloat16Format {
  static constexpr std::uint16_t encode(float value) {
    const auto bits = __builtin_bit_cast(std::uint32_t, value);
    return choose_bits((bits & 0x7fffffffU) > 0x7f800000U, (bits >> 16) | 0x40U,
                       (bits + 0x7fffU + ((bits >> 16) & 1U)) >> 16);
  }

  static constexpr float decode(std::uint16_t bits) {
    return __builtin_bit_cast(float, static_cast<std::uint32_t>(bits) << 16);
  }
};

/// Computes in float, and rounds to nearest even when a value is stored.
template <typename Format>
struct SmallFloat {
  std::uint16_t bits;

  SmallFloat() = default;
  template <typename Number, typename = std::enable_if_t<std::is_convertible_v<Number, float>>>
  constexpr SmallFloat(Number value) : bits(Format::encode(static_cast<float>(value))) {}

  constexpr operator float() const { return Format::decode(bits); }
  operator float() const volatile { return Format::decode(bits); }

  constexpr SmallFloat& operator+=(float other) { return *this = static_cast<float>(*this) + other; }
  constexpr SmallFloat& operator-=(float other) { return *this = static_cast<float>(*this) - other; }
  constexpr SmallFloat& operator*=(float other) { return *this = static_cast<float>(*this) * other; }
  constexpr SmallFloat& operator/=(float other) { return *this = static_cast<float>(*this) / other; }
};

using Half = SmallFloat<HalfFormat>;
using BFloat16 = SmallFloat<BFloat16Format>;

}  // namespace tilepod
