// The harness, where no kernel is at fault.
#include <atomic>
#include <limits>

#include "support.hpp"
#include "tilepod/ops/parts.hpp"

namespace {

using testing::HasSubstr;

__global__ AICORE void put_and_signal(__gm__ float* dst, __gm__ float* src, int count, __gm__ int32_t* signal) {
  ops::copy_elements(dst, src, count);
  ops::finish_transfers();
  ops::set_signal(signal, 1);
}

__global__ AICORE void await_one(__gm__ int32_t* signal) { ops::await_signal(signal, ops::WaitCmp::EQ, 1); }

void pass_to_next(Rank& rank) {
  const int next = (rank.id() + 1) % rank.count();
  float* mine = rank.device(std::vector<float>(100, static_cast<float>(next)));
  auto* inbox = rank.symmetric<float>(100);
  int32_t* signal = rank.signals();
  put_and_signal<<<1, nullptr, rank.stream()>>>(rank.remote(inbox, next), mine, 100, rank.remote(signal, next));
  await_one<<<1, nullptr, rank.stream()>>>(signal);
  EXPECT_TRUE(is_close(rank.download(inbox, 100), rank.id()));
}

TEST(Harness, RunsOnEveryRank) {
  for (const int count : {1, 8, 64}) {
    std::atomic<int> sum = 0;
    run_on_ranks(count, [&sum](Rank& rank) {
      pass_to_next(rank);
      sum += rank.id() + 1;
    });
    EXPECT_EQ(sum, count * (count + 1) / 2);
  }
}

TEST(Harness, AFailedAssertionNamesItsRankAndReleasesTheOthers) {
  const std::string failures = failures_of([] {
    run_on_ranks(8, [](Rank& rank) {
      int32_t* signal = rank.signals();
      ASSERT_NE(rank.id(), 5);
      if (rank.id() % 2 == 0) await_one<<<60, nullptr, rank.stream()>>>(signal);
      rank.barrier();
      ADD_FAILURE() << "went on";
    });
  });
  EXPECT_EQ(failures, "rank 5 of 8: Expected: (rank.id()) != (5), actual: 5 vs 5\n");
  run_on_ranks(8, pass_to_next);
}

TEST(Harness, AFailedExpectationLetsAllGoOn) {
  const std::string failures = failures_of([] {
    run_on_ranks(3, [](Rank& rank) {
      EXPECT_TRUE(rank.id() == 1);
      pass_to_next(rank);
    });
  });
  EXPECT_THAT(failures, testing::MatchesRegex("rank 0 of 3: [^0-9]*rank.id.. == 1[^0-9]*rank 2 of 3: .*"));
}

TEST(Harness, AnExceptionFailsItsRank) {
  const std::string failures = failures_of([] {
    run_on_ranks(2, [](Rank& rank) {
      rank.remote(rank.signals(), rank.id() + 1);
      rank.barrier();
    });
  });
  EXPECT_EQ(failures, "rank 1 of 2: there is no rank 2 among 2\n");
  EXPECT_REFUSED(run_on_ranks(129, pass_to_next), "1 to 128 ranks, not 129");
}

TEST(Closeness, HasTolerancesByType) {
  EXPECT_TRUE(is_close(std::vector<float>{1000.05F}, 1000));
  EXPECT_FALSE(is_close(std::vector<float>{1000.2F}, 1000));
  EXPECT_TRUE(is_close(converted<half>(std::vector<float>{1010}), 1000));
  EXPECT_FALSE(is_close(converted<half>(std::vector<float>{1010}), 1000, {0.5, 0}));
  EXPECT_FALSE(is_close(std::vector<int64_t>{INT64_MAX}, std::vector<int64_t>{INT64_MAX - 1}));
}

TEST(Closeness, FollowsTheSizeOfWhatIsExpected) {
  for (const float size : {1e-3F, 1.0F, 1e3F}) {
    const std::vector<float> eight(64, 8 * size);
    for (const float share : {0.0F, 7.0F, 8.0F}) {
      const std::vector<float> got(64, share * size);
      EXPECT_EQ(static_cast<bool>(is_close(converted<half>(got), eight)), share == 8);
      EXPECT_EQ(static_cast<bool>(is_close(converted<bfloat16_t>(got), 8 * size)), share == 8);
    }
  }
  EXPECT_FALSE(is_close(std::vector<float>(64), 1e-6));
}

TEST(Closeness, SaysWhatIsWrong) {
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const std::vector<float> values{1, kNan, kInfinity, 4};
  EXPECT_TRUE(is_close(values, values));
  EXPECT_STREQ(is_close(values, std::vector<float>{1, 2, kInfinity, kInfinity}).message(),
               "2 of 4 elements are wrong:\n  [1] is nan, not 2\n  [3] is 4, not inf");
  EXPECT_THAT(is_close(values, std::vector<float>{1}).message(), HasSubstr("there are 4 elements, but 1 are expected"));
}

}  // namespace
