// Small runs that reach every piece of the operators' synchronisation, for test_operator_mutants.py.
#include "tilepod/ops/collectives.hpp"
#include "tilepod/ops/fused.hpp"
#include "tilepod/ops/parts.hpp"
#include "tilepod/testing.hpp"

namespace {

namespace ops = tilepod::ops;
using tilepod::testing::is_close;
using tilepod::testing::Rank;
using tilepod::testing::run_on_ranks;

template <typename T = half>
std::vector<T> ones(size_t count) {
  return std::vector<T>(count, T(1));
}

TEST(Operators, Collectives) {
  run_on_ranks(3, [](Rank& rank) {
    constexpr int kCount = 80'000;
    half* src = rank.symmetric<half>(kCount);
    half* dst = rank.symmetric<half>(kCount);
    for (const auto algorithm : {ops::Algorithm::MeshReduce, ops::Algorithm::Ring, ops::Algorithm::MeshAtomic}) {
      rank.upload(src, ones(kCount));
      ops::all_reduce(rank.team(), src, dst, kCount, ops::ReduceOp::Sum, {algorithm, 2});
      EXPECT_TRUE(is_close(rank.download(dst, kCount), 3));
    }
  });
}

TEST(Operators, HostChain) {
  run_on_ranks(4, [](Rank& rank) {
    constexpr int kCount = 40'000;
    half* data = rank.symmetric(ones(kCount));
    const ops::Peers windows = rank.team().unused_windows();
    rank.team().allocate_signals(1 << 14);
    const ops::Team chained({windows, 2}, rank.stream());
    ops::all_reduce(chained, data, data, kCount, ops::ReduceOp::Sum, {ops::Algorithm::MeshReduce, 2});
    EXPECT_TRUE(is_close(rank.download(data, kCount), 4));
  });
}

TEST(Operators, Disagreement) {
  run_on_ranks(2, [](Rank& rank) {
    half* data = rank.symmetric(ones(8));
    ops::broadcast(rank.team(), data, data, 8, rank.id());
  });
}

template <typename In>
void multiply(Rank& rank, ops::GemmFamily family) {
  using Out = ops::ProductOf<In>;
  // More blocks on one core than flags may be pending.
  constexpr ops::GemmProblem kProblem{64, 9 * 32, 100};
  const ops::Gemm<In> gemm(kProblem, {family, ops::GemmPolicy::PingPong, {32, 32, 32}, {}, {}, 0, 1});
  Out* c = rank.device<Out>(kProblem.m * kProblem.n);
  typename ops::Gemm<In>::Epilogue epilogue;
  if (family == ops::GemmFamily::Epilogue) {
    epilogue = {rank.device(ones<Out>(kProblem.m * kProblem.n)), rank.device(ones<ops::SumOf<In>>(kProblem.n)), true};
  }
  gemm.launch(rank.stream(), rank.device(ones<In>(kProblem.m * kProblem.k)),
              rank.device(ones<In>(kProblem.k * kProblem.n)), c, epilogue);
  EXPECT_TRUE(is_close(rank.download(c, kProblem.m * kProblem.n), epilogue.relu ? 102 : 100, {0, 0}));
}

TEST(Operators, Gemm) {
  run_on_ranks(1, [](Rank& rank) {
    for (const auto family : {ops::GemmFamily::Padding, ops::GemmFamily::SplitK, ops::GemmFamily::Epilogue}) {
      multiply<half>(rank, family);
    }
    multiply<int8_t>(rank, ops::GemmFamily::Basic);
  });
}

TEST(Operators, Fused) {
  run_on_ranks(2, [](Rank& rank) {
    constexpr int kSide = 96;
    constexpr int kCount = kSide * kSide;
    ops::FusedConfig config;
    config.gemm.l1 = {32, 32, 32};
    config.gemm.cores = 2;
    config.vector_blocks = 2;
    const ops::GemmAllReduce<half> reduced(rank.team(), {kSide, kSide, kSide}, config);
    ops::AllGatherGemm<half> gathered(rank.team(), {kSide, kSide, kSide}, config);
    half* a = rank.symmetric<half>(kCount);
    half* c = rank.symmetric<half>(kCount);
    const half* b = rank.device(ones(kCount));
    const auto fill_a = [&] { aclrtMemsetAsync(a, 2 * kCount, 0, 2 * kCount, rank.stream()); };
    for (const auto mode : {ops::FusedMode::Overlapped, ops::FusedMode::Sequential}) {
      fill_a();
      reduced.launch(a, b, c, mode);
      EXPECT_TRUE(is_close(rank.download(c, kCount), 0));
      fill_a();
      gathered.launch(a, b, c, mode);
      EXPECT_TRUE(is_close(rank.download(c, kCount), 0));
    }
  });
}

__global__ __vector__ AICORE void pass_rows(__gm__ int32_t* words, ops::CounterLayout layout, __gm__ half* rows) {
  constexpr int kRow = 32;
  ops::CounterBarrier barrier(words, layout);
  const int64_t blocks = get_block_num();
  ops::copy_elements(rows + (blocks + get_block_idx()) * kRow, rows + get_block_idx() * kRow, kRow);
  barrier.wait();
  ops::copy_elements(rows + get_block_idx() * kRow, rows + (2 * blocks - 1 - get_block_idx()) * kRow, kRow);
}

TEST(Operators, CounterBarrier) {
  run_on_ranks(1, [](Rank& rank) {
    int32_t* words = rank.signals(ops::CounterBarrier::kWords);
    half* rows = rank.device(ones(1024));
    for (const auto layout : {ops::CounterLayout::Flat, ops::CounterLayout::Strided, ops::CounterLayout::Tree}) {
      pass_rows<<<10, nullptr, rank.stream()>>>(words, layout, rows);
    }
    EXPECT_TRUE(is_close(rank.download(rows, 1024), 1));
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
