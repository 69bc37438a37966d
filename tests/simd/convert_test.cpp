#include "simd/convert.hpp"

#include <cmath>

#include "reference.hpp"
#include "support.hpp"

namespace tilepod::simd::test {
namespace {

using Patterns = std::vector<std::uint64_t>;

constexpr std::array kAllRoundings = {Rounding::NearestEven, Rounding::NearestAway, Rounding::Floor,
                                      Rounding::Ceil,        Rounding::Truncate,    Rounding::Odd};

Patterns every_pattern(ElementType type) {
  Patterns patterns;
  for (std::uint64_t bits = 0; bits >> 8 * size_of(type) == 0; ++bits) patterns.push_back(bits);
  return patterns;
}

/// Every type's limits and ties lie next to a power of two, or to the sum or difference of two.
Patterns hard_patterns(ElementType type) {
  if (size_of(type) == 1) return every_pattern(type);
  Patterns patterns;
  const auto add_with_neighbours = [&](Exact value) {
    for (const Exact either : {value, -value}) {
      const std::uint64_t bits = bits_of(type, either);
      patterns.insert(patterns.end(), {bits - 1, bits, bits + 1});
    }
  };
  for (const float special : {0.0F, INFINITY, NAN}) add_with_neighbours(special);
  for (const int exponent : {-149, -134, -133, -126, -25, -24, -23, -14, -1, 0,  1,  7,  8,  11,
                             15,   16,   22,   23,   24,  25,  30,  31,  32, 33, 62, 63, 64, 128}) {
    add_with_neighbours(std::ldexp(1.0L, exponent));
    for (const int below : {1, 8, 9, 11, 12, 24, 25}) {
      for (const int odd : {-1, 1, 3}) add_with_neighbours(std::ldexp(1 + std::ldexp(1.0L * odd, -below), exponent));
    }
  }
  Random random(1);
  for (int i = 0; i < 500; ++i) patterns.push_back(random() >> (i % 2 == 0 ? 0 : i % 64));
  std::sort(patterns.begin(), patterns.end());
  patterns.erase(std::unique(patterns.begin(), patterns.end()), patterns.end());
  return patterns;
}

void check(const Conversion& conversion, const Patterns& patterns, bool in_place = false) {
  const auto [to, from, rounding, saturate] = conversion;
  SCOPED_TRACE(testing::Message() << name_of(from) << " to " << name_of(to) << ", rounding "
                                  << static_cast<int>(rounding) << ", saturate " << saturate << ", count "
                                  << patterns.size());
  Random random(2);
  const std::size_t count = patterns.size();
  Buffer src(count * size_of(from), random);
  for (std::size_t i = 0; i < count; ++i) write_bits(from, src.data() + i * size_of(from), patterns[i]);
  const Buffer before = in_place ? src : Buffer(count * size_of(to), random);
  Buffer expected = before;
  for (std::size_t i = 0; i < count; ++i) {
    Exact value = value_of(from, read_bits(from, src.data() + i * size_of(from)));
    if (from == ElementType::F32 && to == from) value = round_to_whole(value, rounding);
    write_bits(to, expected.data() + i * size_of(to), bits_of(to, value, rounding, saturate));
  }
  on_every_target([&] {
    Buffer dst = before;
    convert(conversion, dst.data(), in_place ? dst.data() : src.data(), count);
    unify_nans(conversion.to, dst.data(), count);
    EXPECT_TRUE(dst.equals(expected));
  });
}

class ConvertFrom : public testing::TestWithParam<ElementType> {};

TEST_P(ConvertFrom, RoundsAndSaturatesIntoEveryType) {
  const Patterns patterns = hard_patterns(GetParam());
  for (const ElementType to : kAllTypes) {
    for (const Rounding rounding : kAllRoundings) {
      for (const bool saturate : {true, false}) check({to, GetParam(), rounding, saturate}, patterns);
    }
  }
}

TEST_P(ConvertFrom, HandlesAnyCountAndWorksInPlace) {
  Random random(3);
  for (const ElementType to : kAllTypes) {
    for (const int count : {0, 1, 3, 7, 15, 16, 17, 33, 512, 1100}) {
      Patterns patterns(count);
      std::generate(patterns.begin(), patterns.end(), std::ref(random));
      check({to, GetParam()}, patterns);
      if (size_of(to) <= size_of(GetParam())) check({to, GetParam()}, patterns, true);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Simd, ConvertFrom, testing::ValuesIn(kAllTypes), name_of_parameter);

class ConvertShortFloat : public testing::TestWithParam<ElementType> {};

TEST_P(ConvertShortFloat, ReadsEveryValue) {
  for (const ElementType to : kAllTypes) check({to, GetParam()}, every_pattern(GetParam()));
}

TEST_P(ConvertShortFloat, RoundsAtAndAroundEveryTie) {
  const ElementType type = GetParam();
  Patterns patterns;
  for (std::uint64_t bits = 0; bits < bits_of(type, INFINITY); ++bits) {
    const Exact tie = (value_of(type, bits) + value_of(type, bits + 1)) / 2;
    const std::uint64_t float_bits = bits_of(ElementType::F32, bits % 3 == 0 ? -tie : tie);
    patterns.insert(patterns.end(), {float_bits - 1, float_bits, float_bits + 1});
  }
  for (const Rounding rounding : kAllRoundings) check({type, ElementType::F32, rounding}, patterns);
}

INSTANTIATE_TEST_SUITE_P(Simd, ConvertShortFloat, testing::Values(ElementType::F16, ElementType::BF16),
                         name_of_parameter);

TEST(Convert, GivesKnownHalves) {
  const float values[] = {1.0F, -2.5F, 65504.0F, 65519.9F, 65520.0F, 0x1p-24F, 0x1p-25F, 2049.0F, 2051.0F, -0.0F};
  const std::array<std::uint16_t, 10> expected = {0x3c00, 0xc100, 0x7bff, 0x7bff, 0x7c00, 1, 0, 0x6800, 0x6802, 0x8000};
  on_every_target([&] {
    std::array<std::uint16_t, 10> halves{};
    convert({ElementType::F16, ElementType::F32}, halves.data(), values, halves.size());
    EXPECT_EQ(halves, expected);
  });
}

}  // namespace
}  // namespace tilepod::simd::test
