#include "tilepod/ops/fused.hpp"

#include "matrices.hpp"

namespace {

using ops::FusedMode;

constexpr ops::GemmProblem kProblems[] = {{1, 1, 1}, {5, 40, 17}, {150, 203, 70}};

using Launch = std::function<void(FusedMode)>;
using Test = std::function<void(ops::Team&, const ops::GemmProblem&, const ops::FusedConfig&)>;

void in_every_case(const Test& test) {
  for (const auto& [ranks, blocks] : {std::pair{1, 4}, {2, 24}, {3, 1}, {8, 8}}) {
    ops::FusedConfig config;
    config.gemm.l1 = {32, 48, 32};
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

}  // namespace
