// Ranks as threads, and inputs for which every type's arithmetic is exact.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <numeric>
#include <random>
#include <thread>

#include "tilepod/ops/team.hpp"

namespace ops = tilepod::ops;

inline void on_ranks(int count, const std::function<void(ops::Team&)>& body) {
  std::vector<int32_t> devices(count);
  std::iota(devices.begin(), devices.end(), 0);
  std::vector<HcclComm> comms(count);
  ops::check(HcclCommInitAll(count, devices.data(), comms.data()), "HcclCommInitAll");
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (const int rank : devices) {
    threads.emplace_back([&, rank] {
      SCOPED_TRACE("rank " + std::to_string(rank) + " of " + std::to_string(count));
      ops::check(aclrtSetDevice(rank), "aclrtSetDevice");
      const ops::Stream stream;
      ops::Team team(comms[rank], stream.get());
      body(team);
      team.barrier();
      ops::check(HcclCommDestroy(comms[rank]), "HcclCommDestroy");
    });
  }
  for (std::thread& thread : threads) thread.join();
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

#define EXPECT_REFUSED(call, words) \
  EXPECT_THAT([&] { call; }, testing::ThrowsMessage<ops::Error>(testing::HasSubstr(words)))
