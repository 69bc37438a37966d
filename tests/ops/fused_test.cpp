#include "tilepod/ops/fused.hpp"

#include "matrices.hpp"

namespace {

using ops::FusedMode;

constexpr ops::GemmProblem kProblems[] = {{1, 1, 1}, {5, 40, 17}, {150, 203, 70}, {700, 40, 1100}};

using Launch = std::function<void(FusedMode)>;
using Test = std::function<void(ops::Team&, const ops::GemmProblem&, const ops::FusedConfig&)>;

void in_every_case(const Test& test) {
  for (const auto& [ranks, blocks] : {std::pair{1, 4}, {2, 24}, {3, 1}, {8, 8}}) {
    ops::FusedConfig config;
    config.gemm.l1 = {ranks == 8 ? 128 : 32, 48, 32};
    config.gemm.cores = ranks == 2 ? 2 : 0;
    config.chunk = ranks == 3 ? 0 : 3;
    config.vector_blocks = blocks;
    on_ranks(ranks, [&](ops::Team& team) {
      for (const ops::GemmProblem& problem : kProblems) test(team, problem, config);
    });
  }
}

/// Every way to the whole result, with `result` cleared before each.
void expect_in_every_mode(const ops::Team& team, const Launch& launch, FusedMode first_half, FusedMode second_half,
                          half* result, const std::vector<float>& expected) {
  const std::vector<std::vector<FusedMode>> ways = {{FusedMode::Overlapped},
                                                    {FusedMode::Sequential},
                                                    {first_half, second_half},
                                                    {FusedMode::Overlapped, FusedMode::Overlapped}};
  for (const std::vector<FusedMode>& way : ways) {
    ops::clear(result, expected.size());
    for (const FusedMode mode : way) launch(mode);
    team.synchronize();
    EXPECT_TRUE(equals_rounded(ops::download(result, expected.size()), expected)) << "way " << &way - ways.data();
  }
}

struct Operands {
  Operands(const ops::Team& team, const ops::GemmProblem& problem) : sum(problem.m, problem.n) {
    for (int rank = 0; rank < team.size(); ++rank) {
      const Matrix their_a(problem.m, problem.k, rank, 1);
      const Matrix their_b(problem.k, problem.n, 100 + rank, 1);
      sum.add_product(their_a, their_b);
      if (rank != team.rank()) continue;
      a = ops::DeviceArray<half>(their_a.stored_as<half>());
      b = ops::DeviceArray<half>(their_b.stored_as<half>());
    }
  }

  Matrix sum;
  ops::DeviceArray<half> a;
  ops::DeviceArray<half> b;
};

TEST(Fused, GemmAllReduce) {
  in_every_case([](ops::Team& team, const ops::GemmProblem& problem, const ops::FusedConfig& config) {
    const Operands operands(team, problem);
    auto* c = team.allocate<half>(problem.m * problem.n);
    const ops::GemmAllReduce<half> fused(team, problem, config);
    expect_in_every_mode(
        team, [&](FusedMode mode) { fused.launch(operands.a.data(), operands.b.data(), c, mode); },
        FusedMode::ComputeOnly, FusedMode::CommunicationOnly, c, operands.sum.values);
  });
}

TEST(Fused, GemmReduceScatter) {
  in_every_case([](ops::Team& team, const ops::GemmProblem& problem, const ops::FusedConfig& config) {
    const Operands operands(team, problem);
    const ops::GemmReduceScatter<half> fused(team, problem, config);
    const ops::DeviceArray<half> share(fused.own_rows().count * problem.n);
    expect_in_every_mode(
        team, [&](FusedMode mode) { fused.launch(operands.a.data(), operands.b.data(), share.data(), mode); },
        FusedMode::ComputeOnly, FusedMode::CommunicationOnly, share.data(), operands.sum.rows_in(fused.own_rows()));
  });
}

TEST(Fused, AllGatherGemm) {
  in_every_case([](ops::Team& team, const ops::GemmProblem& problem, const ops::FusedConfig& config) {
    const Matrix a(problem.m, problem.k, 0);
    const Matrix b(problem.k, problem.n, 1 + team.rank());
    Matrix product(problem.m, problem.n);
    product.add_product(a, b);
    ops::AllGatherGemm<half> fused(team, problem, config);
    auto* shard = team.allocate<half>(fused.shard_capacity());
    ops::upload(shard, converted<half>(a.rows_in(fused.own_rows())));
    const ops::DeviceArray<half> device_b(b.stored_as<half>());
    const ops::DeviceArray<half> c(product.values.size());
    expect_in_every_mode(
        team, [&](FusedMode mode) { fused.launch(shard, device_b.data(), c.data(), mode); },
        FusedMode::CommunicationOnly, FusedMode::ComputeOnly, c.data(), product.values);
  });
}

TEST(Fused, PadsLinesThatAreOff512Bytes) {
  const ops::GemmProblem problem{768, 1030, 1030};
  ASSERT_TRUE(ops::internal::plan_fusion(ops::internal::Fusion::AllReduce, problem, {{{}, {}, {}, {}, {}, 0, 2}}, 2, 1,
                                         {24, 128 << 10})
                  .pads_a);
  on_ranks(1, [&](ops::Team& team) {
    const Operands operands(team, problem);
    ops::FusedConfig config;
    config.gemm.cores = 2;
    const ops::GemmAllReduce<half> fused(team, problem, config);
    auto* c = team.allocate<half>(problem.m * problem.n);
    fused.launch(operands.a.data(), operands.b.data(), c);
    team.synchronize();
    EXPECT_TRUE(equals_rounded(ops::download(c, operands.sum.values.size()), operands.sum.values));
  });
}

TEST(Fused, TheRanksOfAReductionMayDifferInKAndInTheirCores) {
  on_ranks(3, [](ops::Team& team) {
    const auto depth = [](int rank) { return 20 + 100 * rank; };
    Matrix sum(200, 100);
    for (int rank = 0; rank < 3; ++rank)
      sum.add_product(Matrix(200, depth(rank), rank, 1), Matrix(depth(rank), 100, 9, 1));
    const ops::DeviceArray a(Matrix(200, depth(team.rank()), team.rank(), 1).stored_as<half>());
    const ops::DeviceArray b(Matrix(depth(team.rank()), 100, 9, 1).stored_as<half>());
    ops::FusedConfig config{{}, 3 + 5 * team.rank(), 1 + team.rank()};
    config.gemm.l1 = {32, 32, 32};
    config.gemm.cores = 2 + team.rank();
    const ops::GemmAllReduce<half> fused(team, {200, 100, depth(team.rank())}, config);
    auto* c = team.allocate<half>(sum.values.size());
    fused.launch(a.data(), b.data(), c, team.rank() == 1 ? FusedMode::Sequential : FusedMode::Overlapped);
    team.synchronize();
    EXPECT_TRUE(equals_rounded(ops::download(c, sum.values.size()), sum.values));
  });
}

/// Each rank starts with another team, and a plain GEMM in between needs the cube cores too.
TEST(Fused, TwoTeamsOnTwoStreamsDoNotDeadlock) {
  static constexpr ops::GemmProblem kProblem{1024, 1024, 32};
  struct MicroBatch {
    explicit MicroBatch(ops::Team& team)
        : team(team), up(team, kProblem), down(team, kProblem), x(team.allocate<half>(up.shard_capacity())) {
      ops::upload(x, std::vector<half>(up.shard_capacity(), half(1.0F)));
    }
    void launch() {
      plain.launch(team.stream(), ones.data(), ones.data(), c.data());
      up.launch(x, ones.data(), c.data());
      down.launch(ones.data(), ones.data(), share.data());
    }

    ops::Team& team;
    ops::AllGatherGemm<half> up;
    ops::GemmReduceScatter<half> down;
    half* x;
    ops::Gemm<half> plain{kProblem};
    ops::DeviceArray<half> ones{std::vector<half>(kProblem.m * kProblem.k, half(1.0F))};
    ops::DeviceArray<half> c{kProblem.m * kProblem.n};
    ops::DeviceArray<half> share{kProblem.m * kProblem.n / 2};
  };
  on_ranks(2, [](ops::Team& team) {
    MicroBatch first(team);
    const ops::Stream stream;
    team.barrier();
    ops::Team other(team.comm(), stream.get(), team.unused_windows());
    MicroBatch second(other);
    other.barrier();
    for (int layer = 0; layer < 3; ++layer) {
      (team.rank() == 0 ? first : second).launch();
      (team.rank() == 0 ? second : first).launch();
    }
    for (const MicroBatch* batch : {&first, &second}) {
      batch->team.synchronize();
      EXPECT_TRUE(is_close(batch->c.read(), 32));
      EXPECT_TRUE(is_close(batch->share.read(), 64));
    }
    team.barrier();
  });
}

}  // namespace
