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

/// An item is the number of a row that the producer has copied.
__global__ __vector__ AICORE void pass_items(ops::ReadyQueue queue, __gm__ float* source, __gm__ float* rows,
                                             __gm__ float* results) {
  if (get_block_idx() == 0) {
    ops::QueueProducer producer(queue);
    for (int item = 0; item < kItems; ++item) {
      ops::copy_elements(rows + item * 256, source + item * 256, 256);
      producer.push(item);
    }
    return;
  }
  ops::QueueConsumer consumer(queue);
  for (int popped = 0; popped < kItems;) {
    if (int32_t item = 0; consumer.try_pop(item)) ops::copy_elements(results + popped++ * 256, rows + item * 256, 256);
  }
}

TEST(Operators, ReadyQueue) {
  run_on_ranks(1, [](Rank& rank) {
    const std::vector<int> values = varied(kItems * 256, 0);
    auto* results = rank.device<float>(values.size());
    pass_items<<<2, nullptr, rank.stream()>>>({rank.signals(ops::ReadyQueue::words_for(2)), 2},
                                              rank.device(as<float>(values)), rank.device<float>(values.size()),
                                              results);
    expect_exactly(rank, results, values);
  });
}

}  // namespace
