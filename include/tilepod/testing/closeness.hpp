// Comparing results with what they should be.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <type_traits>
#include <vector>

#include "tilepod/half.hpp"

namespace tilepod::testing {

/// An element passes if |actual - expected| <= absolute + relative * |expected|.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

/// Wide for the 16-bit floats, since each atomic add of a sum rounds.
template <typename T>
constexpr Tolerance default_tolerance() {
  if (std::is_integral_v<T>) return {};
  return sizeof(T) > 2 ? Tolerance{1e-5, 1e-4} : Tolerance{1.0, 0.01};
}

namespace internal {

template <typename T>
long double widened(T value) {
  return static_cast<std::conditional_t<std::is_arithmetic_v<T>, long double, float>>(value);
}

inline bool is_within(long double actual, long double expected, Tolerance tolerance) {
  if (std::isnan(expected)) return std::isnan(actual);
  if (std::isinf(expected)) return actual == expected;
  return std::fabs(actual - expected) <= tolerance.absolute + tolerance.relative * std::fabs(expected);
}

}  // namespace internal

/// For EXPECT_TRUE and ASSERT_TRUE. NaN and infinity match only themselves.
template <typename Actual, typename Expected>
::testing::AssertionResult is_close(const std::vector<Actual>& actual, const std::vector<Expected>& expected,
                                    Tolerance tolerance = default_tolerance<Actual>()) {
  constexpr size_t kListed = 5;
  if (actual.size() != expected.size()) {
    return ::testing::AssertionFailure() << "there are " << actual.size() << " elements, but " << expected.size()
                                         << " are expected";
  }
  size_t wrong = 0;
  ::testing::Message first;
  for (size_t index = 0; index < actual.size(); ++index) {
    const long double got = internal::widened(actual[index]);
    const long double wanted = internal::widened(expected[index]);
    if (internal::is_within(got, wanted, tolerance) || ++wrong > kListed) continue;
    first << "\n  [" << index << "] is " << got << ", not " << wanted;
  }
  if (wrong == 0) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << wrong << " of " << actual.size() << " elements are wrong:" << first;
}

template <typename Actual>
::testing::AssertionResult is_close(const std::vector<Actual>& actual, double expected_everywhere,
                                    Tolerance tolerance = default_tolerance<Actual>()) {
  return is_close(actual, std::vector<double>(actual.size(), expected_everywhere), tolerance);
}

}  // namespace tilepod::testing
