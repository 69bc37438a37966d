#include "tilepod/ops/collectives.hpp"

#include "data.hpp"

namespace {

std::vector<int> sum_over(const Rank& rank, int count, int first_seed) {
  std::vector<int> sum(count);
  for (int id = 0; id < rank.count(); ++id) sum = plus(sum, varied(count, first_seed + id));
  return sum;
}

TEST(Operators, Collectives) {
  run_on_ranks(3, [](Rank& rank) {
    constexpr int kCount = 80'000;
    half* src = rank.symmetric<half>(kCount);
    half* dst = rank.symmetric<half>(kCount);
    for (const auto algorithm : {ops::Algorithm::MeshReduce, ops::Algorithm::Ring, ops::Algorithm::MeshAtomic}) {
      const int seed = 10 * static_cast<int>(algorithm);
      rank.upload(src, as<half>(varied(kCount, seed + rank.id())));
      ops::all_reduce(rank.team(), src, dst, kCount, ops::ReduceOp::Sum, {algorithm, 2});
      expect_exactly(rank, dst, sum_over(rank, kCount, seed));
    }
  });
}

TEST(Operators, Tiers) {
  run_on_ranks(4, [](Rank& rank) {
    constexpr int kCount = 4000;
    const ops::CollectiveOptions tiered{ops::Algorithm::Tiered, 2, 2};
    half* src = rank.symmetric<half>(4 * kCount);
    half* dst = rank.symmetric<half>(4 * kCount);
    for (int seed = 0; seed < 20; seed += 10) {
      fill_in_stream(rank, src, as<half>(varied(4 * kCount, seed + rank.id())));
      ops::all_reduce(rank.team(), src, dst, 4 * kCount, ops::ReduceOp::Sum, tiered);
      fill_in_stream(rank, dst, as<half>(sum_over(rank, 4 * kCount, seed)));
      ops::all_reduce(rank.team(), src, dst, 4 * kCount, ops::ReduceOp::Sum, tiered);
      expect_exactly(rank, dst, sum_over(rank, 4 * kCount, seed));
      ops::reduce_scatter(rank.team(), src, dst, kCount, ops::ReduceOp::Sum, tiered);
      ops::all_gather(rank.team(), dst, src, kCount, tiered);
      expect_exactly(rank, src, sum_over(rank, 4 * kCount, seed));
    }
  });
}

/// In pieces, since the window is small.
TEST(Operators, Staged) {
  run_on_ranks(3, [](Rank& rank) {
    constexpr int kCount = 150'000;
    ops::Peers windows = rank.team().unused_windows();
    windows.window_bytes = 1 << 19;
    const ops::Team small(rank.team().comm(), rank.stream(), windows);
    half* src = rank.device(as<half>(varied(kCount, rank.id())));
    half* dst = rank.device<half>(kCount);
    ops::all_reduce(small, src, dst, kCount, ops::ReduceOp::Sum, {ops::Algorithm::MeshReduce, 2});
    expect_exactly(rank, dst, sum_over(rank, kCount, 0));
    const ops::Shares thirds{{kCount / 3, kCount / 3, kCount / 3}};
    half* back = rank.device<half>(kCount);
    ops::all_to_all_v(small, src, thirds, dst, thirds, 2);
    ops::all_to_all_v(small, dst, thirds, back, thirds, 2);
    expect_exactly(rank, back, varied(kCount, rank.id()));
  });
}

TEST(Operators, HostChain) {
  run_on_ranks(4, [](Rank& rank) {
    constexpr int kCount = 40'000;
    half* data = rank.symmetric(as<half>(varied(kCount, rank.id())));
    const ops::Peers windows = rank.team().unused_windows();
    rank.team().allocate_signals(1 << 14);
    const ops::Team chained({windows, {2}}, rank.stream());
    ops::all_reduce(chained, data, data, kCount, ops::ReduceOp::Sum, {ops::Algorithm::MeshReduce, 2});
    expect_exactly(rank, data, sum_over(rank, kCount, 0));
  });
}

TEST(Operators, Disagreement) {
  run_on_ranks(2, [](Rank& rank) {
    half* data = rank.symmetric(as<half>(varied(8, 0)));
    ops::broadcast(rank.team(), data, data, 8, rank.id());
  });
}

}  // namespace
