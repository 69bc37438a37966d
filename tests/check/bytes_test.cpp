// Extents and byte sets against plain sets of numbers.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "check/byte_set.hpp"

namespace tilepod::check {
namespace {

using Bytes = std::set<std::int64_t>;

struct Sample {
  Extent extent;
  Bytes bytes;
};

Sample random_sample(std::mt19937& random) {
  const auto below = [&random](int limit) { return static_cast<std::int64_t>(random() % limit); };
  const std::int64_t offset = 100 + below(60);
  const std::int64_t run_bytes = 1 + below(6);
  const std::int64_t runs = 1 + below(8);
  const std::int64_t pitch = below(2) == 0 ? 8 : below(25) - 12;
  Sample sample{{offset, run_bytes, runs, pitch}, {}};
  for (std::int64_t byte = 0; byte < runs * run_bytes; ++byte)
    sample.bytes.insert(offset + byte / run_bytes * pitch + byte % run_bytes);
  return sample;
}

TEST(Extent, OverlapIsExactAndCoverNeverClaimsTooMuch) {
  std::mt19937 random(1);
  int covered = 0;
  for (int trial = 0; trial < 50'000; ++trial) {
    const Sample one = random_sample(random);
    const Sample other = random_sample(random);
    std::vector<std::int64_t> common;
    std::ranges::set_intersection(one.bytes, other.bytes, std::back_inserter(common));
    const std::optional<Range> overlap = one.extent.overlap(other.extent);
    ASSERT_EQ(overlap ? overlap->begin : -1, common.empty() ? -1 : common.front())
        << one.extent.text() << " and " << other.extent.text();
    ASSERT_EQ(one.extent.bytes(), std::ssize(one.bytes));
    ASSERT_TRUE(one.extent.covers(one.extent));
    if (!one.extent.covers(other.extent)) continue;
    ++covered;
    ASSERT_EQ(common.size(), other.bytes.size());
  }
  EXPECT_GT(covered, 100);
}

TEST(ByteSet, KnowsWhatIsMissing) {
  std::mt19937 random(2);
  ByteSet set;
  Bytes held;
  for (int trial = 0; trial < 5'000; ++trial) {
    const Sample added = random_sample(random);
    set.add(added.extent);
    held.insert(added.bytes.begin(), added.bytes.end());
    const Range removed = random_sample(random).extent.span();
    set.remove(removed);
    held.erase(held.lower_bound(removed.begin), held.lower_bound(removed.end));

    const Sample asked = random_sample(random);
    std::vector<bool> is_missing(asked.bytes.size());
    for (const Range range : set.missing_from(asked.extent))
      std::fill_n(is_missing.begin() + range.begin, range.size(), true);
    for (std::size_t index = 0; const std::int64_t byte : asked.bytes)
      ASSERT_EQ(is_missing[index++], !held.contains(byte));
  }
}

}  // namespace
}  // namespace tilepod::check
