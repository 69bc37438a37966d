#include "testkit/element.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <stdexcept>

namespace tilepod::testkit {
namespace {

constexpr double kLeastNormalHalf = 0x1p-14;

std::uint16_t half_bits(double exact) {
  const int sign = std::signbit(exact) ? 0x8000 : 0;
  const double size = std::abs(exact);
  if (!std::isfinite(size)) return sign | (std::isnan(size) ? 0x7e00 : 0x7c00);
  if (size < kLeastNormalHalf) return sign | static_cast<int>(size * 0x1p24);
  return sign | ((std::bit_cast<std::uint64_t>(size) >> 42) - ((1023 - 15) << 10));
}

const std::vector<float>& half_values() {
  static const std::vector<float> kValues = [] {
    std::vector<float> values(1 << 16);
    for (int bits = 0; bits < 0x8000; ++bits) {
      const int exponent = bits >> 10;
      const int fraction = bits & 0x3ff;
      const double finite = exponent == 0 ? fraction * 0x1p-24 : std::ldexp(0x400 + fraction, exponent - 25);
      values[bits] = exponent < 31 ? static_cast<float>(finite) : fraction == 0 ? INFINITY : NAN;
      values[bits | 0x8000] = -values[bits];
    }
    values.back() = std::bit_cast<float>(~0U);  // so that poison is known again
    return values;
  }();
  return kValues;
}

template <typename Stored, typename Convert>
void decode_as(const char* bytes, std::span<double> values, Convert convert) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    Stored stored;
    std::memcpy(&stored, bytes + index * sizeof stored, sizeof stored);
    values[index] = convert(stored);
  }
}

double exactly(std::int64_t value) {
  constexpr std::int64_t kLargest = std::int64_t{1} << 53;
  if (value > kLargest || value < -kLargest)
    throw std::invalid_argument("it holds " + std::to_string(value) + ", but integers compare only up to 2^53");
  return static_cast<double>(value);
}

}  // namespace

const TypeFacts& facts_of(Type type) {
  static constexpr std::array<TypeFacts, 8> kFacts = {{{2, 10, 65504, kLeastNormalHalf},
                                                       {2, 7, 0x1.fep127, 0x1p-126},
                                                       {4, 23, 0x1.fffffep127, 0x1p-126},
                                                       {1, 0, INT8_MAX, 1},
                                                       {2, 0, INT16_MAX, 1},
                                                       {4, 0, INT32_MAX, 1},
                                                       {8, 52, 0x1.fffffffffffffp1023, 0x1p-1022},
                                                       {8, 0, 0x1p53, 1}}};
  return kFacts[static_cast<int>(type)];
}

double rounded(Type type, double value) {
  const TypeFacts& facts = facts_of(type);
  if (facts.is_integer()) {
    const int spare_bits = 64 - 8 * facts.bytes;
    return static_cast<double>(std::llrint(value) << spare_bits >> spare_bits);
  }
  if (!std::isfinite(value)) return value;
  // Adding a far larger power of two leaves room for only the bits that the type keeps.
  constexpr std::uint64_t kExponent = std::uint64_t{0x7ff} << 52;
  const double size = std::abs(value);
  const double power =
      std::bit_cast<double>(std::bit_cast<std::uint64_t>(std::max(size, facts.least_normal)) & kExponent);
  const double lever = power * static_cast<double>(std::uint64_t{1} << (52 - facts.fraction_bits));
  const double nearest = size + lever - lever;
  return std::copysign(nearest > facts.largest ? INFINITY : nearest, value);
}

void encode(Type type, std::span<const double> values, char* bytes) {
  const int size = facts_of(type).bytes;
  for (const double value : values) {
    const double exact = rounded(type, value);
    const auto as_float = [exact] { return std::bit_cast<std::uint32_t>(static_cast<float>(exact)); };
    const std::uint64_t bits = type == Type::F16    ? half_bits(exact)
                               : type == Type::Bf16 ? as_float() >> 16
                               : type == Type::F32  ? as_float()
                                                    : static_cast<std::int64_t>(exact);
    for (int byte = 0; byte < size; ++byte) *bytes++ = static_cast<char>(bits >> (8 * byte));
  }
}

void decode(Type type, const char* bytes, std::span<double> values) {
  const auto same = [](auto value) { return value; };
  switch (type) {
    case Type::F16:
      return decode_as<std::uint16_t>(bytes, values, [&table = half_values()](auto bits) { return table[bits]; });
    case Type::Bf16:
      return decode_as<std::uint16_t>(bytes, values,
                                      [](std::uint32_t bits) { return std::bit_cast<float>(bits << 16); });
    case Type::F32:
      return decode_as<float>(bytes, values, same);
    case Type::I8:
      return decode_as<std::int8_t>(bytes, values, same);
    case Type::I16:
      return decode_as<std::int16_t>(bytes, values, same);
    case Type::I32:
      return decode_as<std::int32_t>(bytes, values, same);
    case Type::F64:
      return decode_as<double>(bytes, values, same);
    case Type::I64:
      return decode_as<std::int64_t>(bytes, values, exactly);
  }
}

}  // namespace tilepod::testkit
