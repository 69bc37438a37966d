#include "tilepod/ops/fused.hpp"

#include "data.hpp"

namespace {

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
    const std::vector<int> weights = varied(kCount, 0);
    const half* b = rank.device(as<half>(weights));
    int seed = 0;
    // In the stream, so that only the operator's own order keeps it from the kernels.
    const auto fill_a = [&] {
      const half* next = rank.device(as<half>(varied(kCount, (seed += 2) + rank.id())));
      aclrtMemcpyAsync(a, 2 * kCount, next, 2 * kCount, ACL_MEMCPY_DEVICE_TO_DEVICE, rank.stream());
    };
    for (const auto mode : {ops::FusedMode::Overlapped, ops::FusedMode::Sequential}) {
      fill_a();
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

}  // namespace
