// Extents, their index and byte sets against plain sets of numbers.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "check/byte_set.hpp"
#include "check/extent_index.hpp"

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

TEST(ExtentIndex, FindsEachOverlapOnce) {
  std::mt19937 random(3);
  const auto random_tile = [&random] {
    constexpr std::array kPitches = {96, 100, 192, 1000};
    const auto below = [&random](int limit) { return static_cast<std::int64_t>(random() % limit); };
    return Extent(below(20'000) - 60, 1 + below(1 << below(8)), 1 + below(1 << below(6)), kPitches.at(below(4)));
  };
  ExtentIndex<int> index;
  std::map<int, Extent> held;
  for (int trial = 0; trial < 3'000; ++trial) {
    index.at(held.emplace(trial, random_tile()).first->second).push_back(trial);
    const Extent wanted = random_tile();
    std::multiset<int> expected;
    for (const auto& [number, extent] : held) {
      if (extent.overlap(wanted)) expected.insert(number);
    }
    std::multiset<int> found;
    index.sweep(wanted, [&](const Extent& extent, int number) {
      if (extent.overlap(wanted)) found.insert(number);
      return random() % 50 == 0 && held.erase(number) == 1;
    });
    ASSERT_EQ(found, expected) << wanted.text();
  }
}

TEST(ExtentIndex, VisitsOnlyTheNeighboursOfAColumnStrip) {
  constexpr std::int64_t kStrips = 1000;
  const auto strip = [](std::int64_t number) { return Extent(32 * number, 32, 16, 32 * kStrips); };
  ExtentIndex<int> index;
  for (std::int64_t number = 0; number < kStrips; ++number) {
    index.at(strip(number)).push_back(0);
    index.at(Extent(strip(number).run(number % 16))).push_back(0);
  }
  int visits = 0;
  index.sweep(strip(500), [&visits](const Extent& /*extent*/, int /*value*/) { return ++visits < 0; });
  EXPECT_LT(visits, 10);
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
