#include "tilepod/ops/fused.hpp"

#include "data.hpp"

namespace {

void run_fused(int vector_blocks) {
  run_on_ranks(2, [vector_blocks](Rank& rank) {
    constexpr int kSide = 96;
    constexpr int kCount = kSide * kSide;
    ops::FusedConfig config;
    config.gemm.l1 = {32, 32, 32};
    config.gemm.cores = 2;
    config.vector_blocks = vector_blocks;
    const ops::GemmAllReduce<half> reduced(rank.team(), {kSide, kSide, kSide}, config);
    ops::AllGatherGemm<half> gathered(rank.team(), {kSide, kSide, kSide}, config);
    half* a = rank.symmetric<half>(kCount);
    half* c = rank.symmetric<half>(kCount);
    const std::vector<int> weights = varied(kCount, 0);
    const half* b = rank.device(as<half>(weights));
    int seed = 0;
    const auto fill_a = [&] { fill_in_stream(rank, a, as<half>(varied(kCount, (seed += 2) + rank.id()))); };
    for (const auto mode : {ops::FusedMode::Overlapped, ops::FusedMode::Sequential}) {
      fill_a();
      reduced.launch(a, b, c, mode);
      reduced.launch(a, b, c, mode);
      expect_exactly(rank, c, times(plus(varied(kCount, seed), varied(kCount, seed + 1)), weights, kSide));
      fill_a();
      gathered.launch(a, b, c, mode);
      std::vector<int> rows = varied(kCount / 2, seed);
      for (const int value : varied(kCount / 2, seed + 1)) rows.push_back(value);
      expect_exactly(rank, c, times(rows, weights, kSide));
    }
  });
}

/// Only a large product gains by padding.
TEST(Operators, FusedAndPadded) {
  run_on_ranks(1, [](Rank& rank) {
    constexpr int kSide = 520;
    ops::FusedConfig config;
    config.gemm.cores = 1;
    config.vector_blocks = 4;
    const ops::GemmAllReduce<half> reduced(rank.team(), {kSide, kSide, kSide}, config);
    const half* ones = rank.device(as<half>(std::vector(kSide * kSide, 1)));
    half* c = rank.symmetric<half>(kSide * kSide);
    for (int launch = 0; launch < 2; ++launch) reduced.launch(ones, ones, c);
    expect_exactly(rank, c, std::vector(kSide * kSide, kSide));
  });
}

TEST(Operators, Fused) { run_fused(5); }
TEST(Operators, FusedInFewBlocks) {
  run_fused(1);
  run_fused(2);
}

}  // namespace
