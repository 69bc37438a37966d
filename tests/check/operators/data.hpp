// For small runs that reach every piece of the operators' synchronisation. The data vary, so that a stale value shows.
#pragma once

#include <random>

#include "tilepod/testing.hpp"

namespace ops = tilepod::ops;
using tilepod::testing::Rank;
using tilepod::testing::run_on_ranks;

/// Of -1, 0 and 1, whose sums are exact.
inline std::vector<int> varied(size_t count, int seed) {
  std::minstd_rand random(seed + 1);
  std::vector<int> values(count);
  for (int& value : values) value = static_cast<int>(random() % 3) - 1;
  return values;
}

template <typename T>
std::vector<T> as(const std::vector<int>& values) {
  return {values.begin(), values.end()};
}

inline std::vector<int> plus(std::vector<int> sum, const std::vector<int>& term) {
  for (size_t index = 0; index < sum.size(); ++index) sum[index] += term[index % term.size()];
  return sum;
}

inline std::vector<int> times(const std::vector<int>& a, const std::vector<int>& b, size_t k) {
  const size_t n = b.size() / k;
  std::vector<int> c(a.size() / k * n);
  for (size_t index = 0; index < a.size(); ++index) {
    for (size_t col = 0; col < n; ++col) c[index / k * n + col] += a[index] * b[index % k * n + col];
  }
  return c;
}

/// So that only an operator's own order keeps the copy from the kernels, on any rank.
template <typename T>
void fill_in_stream(Rank& rank, T* device, const std::vector<T>& values) {
  const size_t bytes = values.size() * sizeof(T);
  aclrtMemcpyAsync(device, bytes, rank.device(values), bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, rank.stream());
}

template <typename T>
void expect_exactly(Rank& rank, const T* device, const std::vector<int>& expected) {
  EXPECT_TRUE(tilepod::testing::is_close(rank.download(device, expected.size()), expected, {0, 0}));
}
