#include "reference.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace tilepod::simd::test {
namespace {

static_assert(std::numeric_limits<Exact>::digits >= 64);

bool is_signed(ElementType type) { return name_of(type)[0] != 'u'; }

std::uint64_t integer_bits(ElementType type, Exact whole, bool saturate) {
  if (std::isnan(whole)) return 0;
  if (std::isinf(whole) && !saturate) whole = whole > 0 ? -1 : 0;
  const Exact period = std::ldexp(1.0L, width_of(type));
  const Exact lowest = is_signed(type) ? -period / 2 : 0;
  if (saturate) whole = std::clamp(whole, lowest, lowest + period - 1);
  whole = std::fmod(whole, period);
  return static_cast<std::uint64_t>(whole < 0 ? whole + period : whole);
}

Exact round_to_float_type(ElementType type, Exact value, Rounding rounding) {
  if (!std::isfinite(value) || value == 0) return value;
  const int fraction_bits = type == ElementType::F16 ? 10 : type == ElementType::BF16 ? 7 : 23;
  const int max_exponent = type == ElementType::F16 ? 15 : 127;
  const Exact unit = std::ldexp(1.0L, std::max(std::ilogb(value), 1 - max_exponent) - fraction_bits);
  const Exact rounded = round_to_whole(value / unit, rounding) * unit;
  const Exact largest = std::ldexp(2 - std::ldexp(1.0L, -fraction_bits), max_exponent);
  if (std::abs(rounded) <= largest) return rounded;
  const bool stays_finite = rounding == Rounding::Truncate || rounding == Rounding::Odd ||
                            (rounding == Rounding::Floor && value > 0) || (rounding == Rounding::Ceil && value < 0);
  return std::copysign(stays_finite ? largest : HUGE_VALL, value);
}

std::uint64_t half_bits(float value) {
  const std::uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isnan(value)) return 0x7e00;
  if (std::isinf(value)) return sign | 0x7c00;
  const int exponent = std::max(std::ilogb(value), -14);
  return sign | (1024 * (exponent + 14) + static_cast<int>(std::ldexp(std::abs(value), 10 - exponent)));
}

float half_value(std::uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<float>(bits & 1023);
  float magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

}  // namespace

std::uint64_t read_bits(ElementType type, const std::byte* at) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, at, size_of(type));
  return bits;
}

void write_bits(ElementType type, std::byte* at, std::uint64_t bits) { std::memcpy(at, &bits, size_of(type)); }

Exact value_of(ElementType type, std::uint64_t bits) {
  if (type == ElementType::F32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (type == ElementType::BF16) return value_of(ElementType::F32, bits << 16);
  if (type == ElementType::F16) return half_value(bits);
  const bool negative = is_signed(type) && (bits >> (width_of(type) - 1)) != 0;
  return static_cast<Exact>(bits) - (negative ? std::ldexp(1.0L, width_of(type)) : 0);
}

std::uint64_t bits_of(ElementType type, Exact value, Rounding rounding, bool saturate) {
  if (!is_float(type)) return integer_bits(type, round_to_whole(value, rounding), saturate);
  const auto rounded = std::isnan(value) ? NAN : static_cast<float>(round_to_float_type(type, value, rounding));
  if (type == ElementType::F16) return half_bits(rounded);
  return std::bit_cast<std::uint32_t>(rounded) >> (32 - width_of(type));
}

Exact round_to_whole(Exact value, Rounding rounding) {
  if (!std::isfinite(value)) return value;
  switch (rounding) {
    case Rounding::NearestEven:
      return std::rint(value);
    case Rounding::NearestAway:
      return std::round(value);
    case Rounding::Floor:
      return std::floor(value);
    case Rounding::Ceil:
      return std::ceil(value);
    case Rounding::Truncate:
      return std::trunc(value);
    case Rounding::Odd:
      break;
  }
  const Exact below = std::floor(value);
  return std::floor(below / 2) * 2 != below ? below : std::ceil(value);
}

void unify_nans(ElementType type, std::byte* elements, std::size_t count) {
  if (!is_float(type)) return;
  const std::uint64_t infinity = bits_of(type, INFINITY);
  const std::uint64_t without_sign = (std::uint64_t{1} << (width_of(type) - 1)) - 1;
  for (std::byte* at = elements; count > 0; --count, at += size_of(type)) {
    if ((read_bits(type, at) & without_sign) > infinity) write_bits(type, at, bits_of(type, NAN));
  }
}

}  // namespace tilepod::simd::test
