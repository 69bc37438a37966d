#include <tilepod/ops/collectives.hpp>
#include <tilepod/ops/fused.hpp>

#include "cases.hpp"

namespace {

__global__ __vector__ AICORE void copy_shares(float* dst, float* src, int64_t count, bool is_even) {
  // Unevenly, the shares double from block to block.
  const int64_t least = count >> get_block_num();
  const Range own = is_even ? split_evenly(count, get_block_num(), get_block_idx())
                            : Range{least << get_block_idx(), least << get_block_idx()};
  copy_elements(dst + own.first, src + own.first, own.count);
}

TEST(Advice, uneven_blocks) {
  run_on_ranks(1, [](Rank& rank) {
    constexpr int64_t kCount = int64_t{8} * kFloats;
    auto* data = rank.device<float>(2 * kCount);
    const int blocks = is_mended() ? 24 : 8;
    copy_shares<<<blocks, nullptr, rank.stream()>>>(data + kCount, data, kCount, is_mended());  // @uneven-blocks
  });
}

TEST(Advice, root_bottleneck) {
  run_on_ranks(4, [](Rank& rank) {
    auto* data = rank.symmetric<float>(kFloats);
    const Algorithm algorithm = is_mended() ? Algorithm::MeshReduce : Algorithm::BuiltIn;
    all_reduce(rank.team(), data, data, kFloats, ReduceOp::Sum, {algorithm, 8});
  });
}

__global__ __vector__ AICORE void send_and_add(Peers peers, int32_t* signals, float* sum, float* inbox, float* part,
                                               bool adds_atomically) {
  RankBarrier barrier(peers, signals);
  if (adds_atomically) {
    copy_elements<Transfer::AtomicAdd>(on_peer(peers, sum, 1 - peers.rank), part, kFloats);
    return barrier.wait();
  }
  copy_elements(on_peer(peers, inbox, 1 - peers.rank), part, kFloats);
  barrier.wait();
  Places<float> terms(sum);
  terms.add(inbox);
  Reducer<float> reducer(ReduceOp::Sum);
  reducer.reduce(Places<float>(sum), terms, kFloats);
  reducer.finish();
}

TEST(Advice, separate_reduce) {
  run_on_ranks(2, [](Rank& rank) {
    int32_t* signals = rank.signals(RankBarrier::kWords);
    auto* sum = rank.symmetric<float>(2 * kFloats);
    send_and_add<<<1, nullptr, rank.stream()>>>(rank.peers(), signals, sum, sum + kFloats, rank.device<float>(kFloats),
                                                is_mended());
  });
}

TEST(Advice, one_stream) {
  run_on_ranks(4, [](Rank& rank) {
    const GemmProblem problem{1536, 1024, 4096, MatrixLayout::RowMajor, MatrixLayout::ColumnMajor};
    const GemmAllReduce<half> fused(rank.team(), problem, {{GemmFamily::Basic, GemmPolicy::PingPong, {64, 128, 512}}});
    const half* a = rank.device<half>(problem.m * problem.k);
    const half* b = rank.device<half>(problem.k * problem.n);
    fused.launch(a, b, rank.symmetric<half>(problem.m * problem.n),
                 is_mended() ? FusedMode::Overlapped : FusedMode::Sequential);
    rank.synchronize();
  });
}

// With all of A in one chunk, the cube cores start only once it has arrived.
TEST(Advice, overlap) {
  run_on_ranks(4, [](Rank& rank) {
    const GemmProblem problem{2048, 3072, 2048, MatrixLayout::RowMajor, MatrixLayout::ColumnMajor};
    FusedConfig config;
    if (!is_mended()) {
      config.gemm.swizzle = {3, 1};
      config.chunk = 8;
    }
    AllGatherGemm<half> fused(rank.team(), problem, config);
    const half* b = rank.device<half>(problem.k * problem.n);
    fused.launch(rank.symmetric<half>(problem.m / 4 * problem.k), b, rank.device<half>(problem.m * problem.n));
    rank.synchronize();
  });
}

}  // namespace
