#include "tilepod/ops/parts.hpp"

#include "support.hpp"

namespace {

using ops::CounterLayout;

constexpr int kRounds = 5;
constexpr int kLine = ops::kSignalWords;

/// Every block writes the round to its line, and after a barrier counts the lines that `others` has and that hold it.
template <typename Barrier>
AICORE void count_arrivals(Barrier& barrier, __gm__ int32_t* own, __gm__ int32_t* others, __gm__ int32_t* counts,
                           int first_round) {
  int32_t count = 0;
  for (int round = first_round; round < first_round + kRounds; ++round) {
    st_dev(round, own + get_block_idx() * kLine, 0);
    barrier.wait();
    for (int block = 0; block < get_block_num(); ++block) count += ld_dev(others + block * kLine, 0) == round ? 1 : 0;
    barrier.wait();
  }
  st_dev(count, counts + get_block_idx(), 0);
}

__global__ __vector__ AICORE void meet_on_device(__gm__ int32_t* words, CounterLayout layout, __gm__ int32_t* lines,
                                                 __gm__ int32_t* counts, int first_round) {
  ops::CounterBarrier barrier(words, layout);
  count_arrivals(barrier, lines, lines, counts, first_round);
}

__global__ __vector__ AICORE void meet_across_ranks(ops::Peers peers, __gm__ int32_t* signals, __gm__ int32_t* lines,
                                                    __gm__ int32_t* counts, int first_round) {
  ops::RankBarrier barrier(peers, signals);
  count_arrivals(barrier, lines, ops::on_peer(peers, lines, (peers.rank + 1) % peers.ranks), counts, first_round);
}

TEST(CounterBarrier, HoldsBlocksInEveryLayoutWithoutClearing) {
  run_on_ranks(1, [](Rank& rank) {
    int32_t* words = rank.signals(ops::CounterBarrier::kWords);
    auto* lines = rank.device<int32_t>(48 * kLine);
    auto* counts = rank.device<int32_t>(48);
    int round = 0;
    for (const int blocks : {4, 1, 24, 8, 48, 9}) {
      for (const CounterLayout layout : {CounterLayout::Flat, CounterLayout::Strided, CounterLayout::Tree}) {
        meet_on_device<<<blocks, nullptr, rank.stream()>>>(words, layout, lines, counts, round += kRounds);
        EXPECT_TRUE(is_close(rank.download(counts, blocks), blocks * kRounds)) << blocks << " blocks";
      }
    }
  });
}

TEST(RankBarrier, HoldsBlocksAndRanksWithoutClearing) {
  for (const int ranks : {1, 2, 3, 8}) {
    run_on_ranks(ranks, [](Rank& rank) {
      int32_t* signals = rank.signals(ops::RankBarrier::kWords);
      auto* lines = rank.symmetric<int32_t>(24 * kLine);
      auto* counts = rank.device<int32_t>(24);
      int round = 0;
      for (const int blocks : {4, 1, 24, 8}) {
        meet_across_ranks<<<blocks, nullptr, rank.stream()>>>(rank.peers(), signals, lines, counts, round += kRounds);
        EXPECT_TRUE(is_close(rank.download(counts, blocks), blocks * kRounds)) << blocks << " blocks";
      }
    });
  }
}

__global__ __vector__ AICORE void push_numbers(ops::ReadyQueue queue, int first, int count) {
  ops::QueueProducer producer(queue);
  for (int item = first; item < first + count; ++item) producer.push(item);
}

__global__ __vector__ AICORE void pop_numbers(ops::ReadyQueue queue, __gm__ int32_t* items, int count) {
  ops::QueueConsumer consumer(queue);
  for (int popped = 0; popped < count;) {
    if (int32_t item = 0; consumer.try_pop(item)) items[popped++] = item;
  }
}

TEST(ReadyQueue, KeepsItsOrderThroughWrapsAndLaunches) {
  run_on_ranks(1, [](Rank& rank) {
    constexpr int kCount = 37;
    const ops::ReadyQueue queue{rank.signals(ops::ReadyQueue::words_for(4)), 4};
    auto* items = rank.device<int32_t>(kCount);
    const ops::Stream producer;
    for (const int first : {100, 200}) {
      pop_numbers<<<1, nullptr, rank.stream()>>>(queue, items, kCount);
      push_numbers<<<1, nullptr, producer.get()>>>(queue, first, kCount);
      std::vector<int32_t> expected(kCount);
      std::iota(expected.begin(), expected.end(), first);
      EXPECT_EQ(rank.download(items, kCount), expected);
    }
  });
}

TEST(Split, SharesAreAlignedEvenAndCoverEverything) {
  std::minstd_rand random(1);
  for (int sample = 0; sample < 2000; ++sample) {
    const auto below = [&random](int limit) { return static_cast<int64_t>(random() % limit); };
    const int64_t count = below(1000);
    const int64_t parts = 1 + below(30);
    const int64_t unit = 1 + below(20);
    const int64_t most_units = ops::ceil_div(ops::ceil_div(count, unit), parts);
    int64_t next = 0;
    for (int64_t part = 0; part < parts; ++part) {
      const ops::Range share = ops::split_evenly(count, parts, part, unit);
      ASSERT_EQ(share.first, next);
      ASSERT_TRUE(share.count == 0 || share.first % unit == 0);
      ASSERT_THAT(most_units - ops::ceil_div(share.count, unit), testing::AnyOf(0, 1));
      next = share.end();
    }
    ASSERT_EQ(next, count);
  }
}

TEST(UbPlan, LaysEntriesOneAfterTheOther) {
  using Plan = ops::UbPlanAt<64, ops::Several<ops::VecTile<float, 4, 8>, 2>, ops::VecTile<half, 1, 16>>;
  EXPECT_EQ(Plan::offset<0>(1), 64U + 128);
  EXPECT_EQ(Plan::offset<1>(), 64U + 256);
  EXPECT_EQ(Plan::kEnd, 64U + 256 + 32);
}

}  // namespace
