// What the codes of the floats of 8 and 4 bits stand for.
#pragma once

#include "tilepod/isa/element.hpp"

namespace tilepod::isa {

constexpr float power_of_two(int exponent) {
  return __builtin_bit_cast(
      float, exponent > -127 ? static_cast<std::uint32_t>(exponent + 127) << 23 : std::uint32_t{1} << (exponent + 149));
}

/// A code without its sign, in the usual layout with subnormals.
constexpr float plain_magnitude(int code, int fraction_bits, int bias) {
  const int exponent = code >> fraction_bits;
  const int significand = exponent == 0 ? code : code - ((exponent - 1) << fraction_bits);
  return static_cast<float>(significand) * power_of_two((exponent == 0 ? 1 : exponent) - bias - fraction_bits);
}

/// HiFloat8 starts with a prefix that says how wide the exponent is. That has a sign and a hidden one, and the
/// fraction gets the bits that are left.
constexpr float tapered_magnitude(int code) {
  if (code < 8) return code == 0 ? 0 : power_of_two(code - 23);
  if (code < 16) return static_cast<float>(code) / 8;
  const int exponent_bits = code < 32 ? 1 : code / 32 + 1;
  const int fraction_bits = exponent_bits == 1 ? 3 : 5 - exponent_bits;
  const int top = 1 << (exponent_bits - 1);
  const int field = code >> fraction_bits;
  const int exponent = (top | (field & (top - 1))) * ((field & top) != 0 ? -1 : 1);
  return static_cast<float>(1 << fraction_bits | (code & ((1 << fraction_bits) - 1))) *
         power_of_two(exponent - fraction_bits);
}

/// 0 for the type without a sign.
constexpr int sign_bit_of(ElementType type) { return type == ElementType::F8E8M0 ? 0 : is_pair(type) ? 8 : 128; }

/// For a pair of 4-bit floats, `code` is one of the two.
constexpr float value_of_code(ElementType type, int code) {
  constexpr float kNan = __builtin_nanf("");
  constexpr float kInfinity = __builtin_inff();
  const int rest = code & ~sign_bit_of(type);
  float magnitude = 0;
  if (type == ElementType::F8E4M3) magnitude = rest == 0x7f ? kNan : plain_magnitude(rest, 3, 7);
  if (type == ElementType::F8E5M2)
    magnitude = rest > 0x7c ? kNan : rest == 0x7c ? kInfinity : plain_magnitude(rest, 2, 15);
  if (type == ElementType::HiF8) magnitude = code == 0x80 ? kNan : rest == 0x6f ? kInfinity : tapered_magnitude(rest);
  if (type == ElementType::F8E8M0) magnitude = code == 0xff ? kNan : power_of_two(code - 127);
  if (type == ElementType::F4E2M1) magnitude = plain_magnitude(rest, 1, 1);
  if (type == ElementType::F4E1M2) magnitude = plain_magnitude(rest, 2, 1);
  return rest != code ? -magnitude : magnitude;
}

}  // namespace tilepod::isa
