// Comparing results with what they should be.
#pragma once

#include <gtest/gtest.h>

#include <type_traits>
#include <vector>

#include "tilepod/half.hpp"
#include "tilepod/testing/tolerance.hpp"

namespace tilepod::testing {
namespace internal {

template <typename T>
long double widened(T value) {
  return static_cast<std::conditional_t<std::is_arithmetic_v<T>, long double, float>>(value);
}

template <typename Actual, typename Expected>
Tolerance tolerance_for(const std::vector<Expected>& expected) {
  if (std::is_integral_v<Actual>) return {};
  TypicalSize size;
  for (const Expected& value : expected) size.add(static_cast<double>(widened(value)));
  const Precision narrow = std::is_same_v<Actual, bfloat16_t> ? Precision::Bfloat16 : Precision::Half;
  return default_tolerance(sizeof(Actual) > 2 ? Precision::Float : narrow, size.value());
}

}  // namespace internal

/// For EXPECT_TRUE and ASSERT_TRUE. NaN and infinity match only themselves.
template <typename Actual, typename Expected>
::testing::AssertionResult is_close(const std::vector<Actual>& actual, const std::vector<Expected>& expected,
                                    Tolerance tolerance) {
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
                                    Tolerance tolerance) {
  if (actual.empty()) return ::testing::AssertionFailure() << "there are no elements to compare";
  return is_close(actual, std::vector<double>(actual.size(), expected_everywhere), tolerance);
}

/// With a tolerance that follows the type of `actual` and the size of `expected`.
template <typename Actual, typename Expected>
::testing::AssertionResult is_close(const std::vector<Actual>& actual, const std::vector<Expected>& expected) {
  return is_close(actual, expected, internal::tolerance_for<Actual>(expected));
}

template <typename Actual>
::testing::AssertionResult is_close(const std::vector<Actual>& actual, double expected_everywhere) {
  return is_close(actual, expected_everywhere, internal::tolerance_for<Actual>(std::vector{expected_everywhere}));
}

}  // namespace tilepod::testing
