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
