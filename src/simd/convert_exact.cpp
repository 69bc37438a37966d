#include "simd/convert_exact.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "tilepod/isa/units.hpp"

namespace tilepod::simd {
namespace {

using isa::lowest_bits;
using Bits = std::uint64_t;

struct Format {
  int bits;
  bool is_signed;
  int fraction_bits = 0;  // none in an integer

  bool is_float() const { return fraction_bits != 0; }
  Bits sign_bit() const { return Bits{1} << (bits - 1); }
  Bits infinity() const { return lowest_bits(bits - 1) & ~lowest_bits(fraction_bits); }
  /// The exponent of a subnormal's last place.
  int least_exponent() const { return 2 - (1 << (bits - fraction_bits - 2)) - fraction_bits; }
};

Format format_of(ElementType type) {
  constexpr Format kFormats[] = {{8, true},  {8, false},  {16, true},     {16, false},   {32, true},    {32, false},
                                 {64, true}, {64, false}, {16, true, 10}, {16, true, 7}, {32, true, 23}};
  return kFormats[static_cast<int>(type)];
}

enum class Kind : std::uint8_t { Finite, Infinite, NotANumber };

/// If finite, magnitude * 2^exponent.
struct Number {
  Kind kind;
  bool negative;
  Bits magnitude;
  int exponent;
};

Number decode(const Format& format, Bits bits) {
  const bool negative = format.is_signed && (bits & format.sign_bit()) != 0;
  if (!format.is_float()) return {Kind::Finite, negative, negative ? -bits & lowest_bits(format.bits) : bits, 0};
  const Bits fraction = bits & lowest_bits(format.fraction_bits);
  const Bits exponent_field = bits & format.infinity();
  if (exponent_field == format.infinity()) return {fraction == 0 ? Kind::Infinite : Kind::NotANumber, negative, 0, 0};
  if (exponent_field == 0) return {Kind::Finite, negative, fraction, format.least_exponent()};
  return {Kind::Finite, negative, fraction | Bits{1} << format.fraction_bits,
          format.least_exponent() + static_cast<int>(exponent_field >> format.fraction_bits) - 1};
}

/// The low 64 bits of the magnitude, rounded to a whole number of units of 2^unit_exponent.
Bits round_to_unit(const Number& number, int unit_exponent, Rounding rounding) {
  if (number.exponent - unit_exponent >= 64) return 0;
  if (number.exponent >= unit_exponent) return number.magnitude << (number.exponent - unit_exponent);
  // Only a float's 24 bits are ever shifted this far, and then they are all below one half.
  const int shift = std::min(unit_exponent - number.exponent, 63);
  const Bits kept = number.magnitude >> shift;
  const Bits dropped = number.magnitude & lowest_bits(shift);
  const Bits half = Bits{1} << (shift - 1);
  switch (rounding) {
    case Rounding::NearestEven:
      return kept + (dropped + (kept & 1) > half);
    case Rounding::NearestAway:
      return kept + (dropped >= half);
    case Rounding::Floor:
      return kept + (dropped != 0 && number.negative);
    case Rounding::Ceil:
      return kept + (dropped != 0 && !number.negative);
    case Rounding::Odd:
      return kept | (dropped != 0);
    case Rounding::Truncate:
      break;
  }
  return kept;
}

int exponent_above(const Number& number) {
  return number.exponent + static_cast<int>(std::bit_width(number.magnitude));
}

Bits encode_integer(const Format& format, const Number& number, const Conversion& conversion) {
  if (number.kind == Kind::NotANumber) return 0;
  if (number.kind == Kind::Infinite && !conversion.saturate) return number.negative ? 0 : ~Bits{0};
  Bits magnitude = round_to_unit(number, 0, conversion.rounding);
  if (conversion.saturate) {
    const Bits most_negative = format.is_signed ? format.sign_bit() : 0;
    const Bits limit = number.negative ? most_negative : lowest_bits(format.bits - format.is_signed);
    const bool huge = number.kind == Kind::Infinite || exponent_above(number) > 64;
    magnitude = huge ? limit : std::min(magnitude, limit);
  }
  return number.negative ? -magnitude : magnitude;
}

bool overflows_to_infinity(Rounding rounding, bool negative) {
  return rounding == Rounding::NearestEven || rounding == Rounding::NearestAway ||
         rounding == (negative ? Rounding::Floor : Rounding::Ceil);
}

Bits encode_float(const Format& format, const Number& number, Rounding rounding) {
  const Bits sign = number.negative ? format.sign_bit() : 0;
  if (number.kind == Kind::NotANumber) return sign | format.infinity() | Bits{1} << (format.fraction_bits - 1);
  if (number.kind == Kind::Infinite) return sign | format.infinity();
  if (number.magnitude == 0) return sign;
  const int unit_exponent = std::max(exponent_above(number) - 1 - format.fraction_bits, format.least_exponent());
  // The leading one, and any carry out of the rounding, add to the exponent field.
  const Bits bits = (static_cast<Bits>(unit_exponent - format.least_exponent()) << format.fraction_bits) +
                    round_to_unit(number, unit_exponent, rounding);
  return sign | std::min(bits, format.infinity() - !overflows_to_infinity(rounding, number.negative));
}

static_assert(std::endian::native == std::endian::little);

/// Fixed sizes turn each memcpy into a single move.
void copy_element(void* to, const void* from, std::size_t bytes) {
  if (bytes == 1) std::memcpy(to, from, 1);
  if (bytes == 2) std::memcpy(to, from, 2);
  if (bytes == 4) std::memcpy(to, from, 4);
  if (bytes == 8) std::memcpy(to, from, 8);
}

}  // namespace

void convert_exact(const Conversion& conversion, void* dst, const void* src, std::size_t count) {
  const Format to = format_of(conversion.to);
  const Format from = format_of(conversion.from);
  const std::size_t to_bytes = size_of(conversion.to);
  const std::size_t from_bytes = size_of(conversion.from);
  for (std::size_t i = 0; i < count; ++i) {
    Bits bits = 0;
    copy_element(&bits, static_cast<const std::byte*>(src) + i * from_bytes, from_bytes);
    const Number number = decode(from, bits);
    bits = to.is_float() ? encode_float(to, number, conversion.rounding) : encode_integer(to, number, conversion);
    copy_element(static_cast<std::byte*>(dst) + i * to_bytes, &bits, to_bytes);
  }
}

}  // namespace tilepod::simd
