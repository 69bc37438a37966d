#include "tilepod/ops/parts.hpp"

#include "data.hpp"

namespace {

constexpr int kBlocks = 10;
constexpr int kRow = 32;

__global__ __vector__ AICORE void pass_rows(__gm__ int32_t* words, ops::CounterLayout layout, __gm__ half* rows) {
  ops::CounterBarrier barrier(words, layout);
  const int64_t blocks = get_block_num();
  ops::copy_elements(rows + (blocks + get_block_idx()) * kRow, rows + get_block_idx() * kRow, kRow);
  barrier.wait();
  ops::copy_elements(rows + get_block_idx() * kRow, rows + (2 * blocks - 1 - get_block_idx()) * kRow, kRow);
}

TEST(Operators, CounterBarrier) {
  run_on_ranks(1, [](Rank& rank) {
    int32_t* words = rank.signals(ops::CounterBarrier::kWords);
    for (const auto layout : {ops::CounterLayout::Flat, ops::CounterLayout::Strided, ops::CounterLayout::Tree}) {
      const std::vector<int> values = varied(2 * kBlocks * kRow, static_cast<int>(layout));
      half* rows = rank.device(as<half>(values));
      pass_rows<<<kBlocks, nullptr, rank.stream()>>>(words, layout, rows);
      std::vector<int> reversed(kBlocks * kRow);
      for (int index = 0; index < kBlocks * kRow; ++index)
        reversed[index] = values[(kBlocks - 1 - index / kRow) * kRow + index % kRow];
      expect_exactly(rank, rows, reversed);
    }
  });
}

constexpr int kItems = 8;

__global__ __vector__ AICORE void pass_items(ops::ReadyQueue queue, __gm__ int32_t* items) {
  if (get_block_idx() == 0) {
    ops::QueueProducer producer(queue);
    for (int item = 0; item < kItems; ++item) producer.push(item);
    return;
  }
  ops::QueueConsumer consumer(queue);
  for (int popped = 0; popped < kItems;) {
    if (int32_t item = 0; consumer.try_pop(item)) items[popped++] = item;
  }
}

TEST(Operators, ReadyQueue) {
  run_on_ranks(1, [](Rank& rank) {
    auto* items = rank.device<int32_t>(kItems);
    pass_items<<<2, nullptr, rank.stream()>>>({rank.signals(ops::ReadyQueue::words_for(2)), 2}, items);
    EXPECT_EQ(rank.download(items, kItems), (std::vector<int32_t>{0, 1, 2, 3, 4, 5, 6, 7}));
  });
}

}  // namespace
