#include "simd/exponents.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace tilepod::simd {
namespace {

template <typename Bits>
void expect_found_anywhere(ElementType type, Bits largest) {
  for (const std::size_t count : {1, 7, 32, 101}) {
    const auto sign = static_cast<Bits>(Bits{1} << (8 * sizeof(Bits) - 1));
    std::vector<Bits> values(count + 1, static_cast<Bits>(largest | sign));
    values.back() = largest + 1;
    const std::string_view bytes(reinterpret_cast<const char*>(values.data()), count * sizeof(Bits));
    EXPECT_TRUE(are_finite(type, bytes));
    for (std::size_t index = 0; index < count; ++index) {
      values[index] = largest + 1 + index % 2;  // Inf, or a NaN
      EXPECT_FALSE(are_finite(type, bytes)) << index << " of " << count;
      values[index] = largest;
    }
  }
}

TEST(Exponents, AnInfOrNanIsFoundAnywhere) {
  expect_found_anywhere<std::uint32_t>(ElementType::F32, 0x7f7fffff);
  expect_found_anywhere<std::uint16_t>(ElementType::F16, 0x7bff);
  expect_found_anywhere<std::uint16_t>(ElementType::BF16, 0x7f7f);
}

}  // namespace
}  // namespace tilepod::simd
