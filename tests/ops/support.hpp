// Inputs for which every type's arithmetic is exact.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <random>

#include "tilepod/testing.hpp"

namespace ops = tilepod::ops;
using tilepod::testing::is_close;
using tilepod::testing::Rank;
using tilepod::testing::run_on_ranks;

inline void on_ranks(int count, const std::function<void(ops::Team&)>& body) {
  run_on_ranks(count, [&body](Rank& rank) { body(rank.team()); });
}

/// Whole numbers from -bound to bound.
inline std::vector<float> small_integers(size_t count, uint32_t seed, int bound) {
  std::minstd_rand random(seed + 1);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(static_cast<int>(random() / 16 % (2 * bound + 1)) - bound);
  return values;
}

template <typename To, typename From>
std::vector<To> converted(const std::vector<From>& values) {
  std::vector<To> result(values.size());
  for (size_t index = 0; index < values.size(); ++index)
    result[index] = static_cast<To>(static_cast<float>(values[index]));
  return result;
}

/// Whether `actual` is `expected`, rounded once to its type.
template <typename T>
testing::AssertionResult equals_rounded(const std::vector<T>& actual, const std::vector<float>& expected) {
  if (actual.size() != expected.size())
    return testing::AssertionFailure() << "there are " << actual.size() << " elements";
  for (size_t index = 0; index < actual.size(); ++index) {
    if (static_cast<float>(actual[index]) == static_cast<float>(static_cast<T>(expected[index]))) continue;
    return testing::AssertionFailure() << "element " << index << " is " << static_cast<float>(actual[index]) << ", not "
                                       << expected[index];
  }
  return testing::AssertionSuccess();
}

/// The failures that `action` reports, one on each line, which then do not count.
inline std::string failures_of(const std::function<void()>& action) {
  testing::TestPartResultArray results;
  {
    const testing::ScopedFakeTestPartResultReporter reporter(&results);
    action();
  }
  std::string text;
  for (int index = 0; index < results.size(); ++index)
    text += results.GetTestPartResult(index).message() + std::string("\n");
  return text;
}

#define EXPECT_REFUSED(call, words) \
  EXPECT_THAT([&] { call; }, testing::ThrowsMessage<ops::Error>(testing::HasSubstr(words)))
