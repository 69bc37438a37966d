#include "tilepod/ops/grouped_gemm.hpp"

#include <numeric>

#include "matrices.hpp"

namespace {

template <typename In>
void expect_products(const std::vector<int32_t>& counts, ops::MatrixLayout layout_b, const ops::GemmConfig& config) {
  using Out = ops::ProductOf<In>;
  constexpr int64_t kSpareRows = 3;
  const auto groups = static_cast<int64_t>(counts.size());
  const ops::GroupedProblem problem{groups, std::accumulate(counts.begin(), counts.end(), kSpareRows), 70, 100,
                                    layout_b};
  std::vector<float> a;
  std::vector<In> b;
  std::vector<float> expected;
  for (int group = 0; group < groups; ++group) {
    const Matrix rows(counts[group], problem.k, group, 1);
    const Matrix weights(problem.k, problem.n, 100 + group, 1);
    Matrix product(counts[group], problem.n);
    product.add_product(rows, weights);
    a.insert(a.end(), rows.values.begin(), rows.values.end());
    for (const In value : weights.stored_as<In>(layout_b)) b.push_back(value);
    expected.insert(expected.end(), product.values.begin(), product.values.end());
  }
  a.resize(problem.m * problem.k, 1);
  expected.resize(problem.m * problem.n, 7);
  run_on_ranks(1, [&](Rank& rank) {
    Out* c = rank.device(converted<Out>(std::vector<float>(expected.size(), 7)));
    ops::GroupedGemm<In>(problem, config)
        .launch(rank.stream(), rank.device(converted<In>(a)), rank.device(b), rank.device(counts), c);
    EXPECT_TRUE(equals_rounded(rank.download(c, expected.size()), expected));
  });
}

TEST(GroupedGemm, TakesAnyCountsAndLeavesSpareRowsAlone) {
  for (const auto layout : {ops::MatrixLayout::RowMajor, ops::MatrixLayout::ColumnMajor, ops::MatrixLayout::Nz}) {
    for (const auto policy : {ops::GemmPolicy::PingPong, ops::GemmPolicy::Preload}) {
      ops::GemmConfig small{ops::GemmFamily::Basic, policy, {32, 32, 64}};
      small.cores = 5;
      expect_products<bfloat16_t>({0, 0, 33, 1, 0, 200, 64, 0}, layout, small);
      expect_products<int8_t>({17, 0, 90}, layout, small);
    }
    expect_products<bfloat16_t>({300, 2}, layout, {});
  }
  expect_products<bfloat16_t>({0}, ops::MatrixLayout::RowMajor, {});
}

TEST(GroupedGemm, NamesBadArguments) {
  run_on_ranks(1, [](Rank& /*rank*/) {
    EXPECT_REFUSED(ops::GroupedGemm<bfloat16_t>({0, 8, 8, 8}), "there are 0 groups");
    EXPECT_REFUSED(ops::GroupedGemm<bfloat16_t>({1, 8, 8, 8}, {ops::GemmFamily::SplitK}), "the family must be Basic");
  });
}

TEST(FaultsOfGroupedGemm, CountsBeyondTheRowsStopIt) {
  for (const auto& [count, words] :
       {std::pair{5, "group 1 has 5 rows, which makes 9 so far, but A has 0 to 8"}, {-1, "group 1 has -1 rows"}}) {
    const auto launch = [count = count](Rank& rank) {
      bfloat16_t* data = rank.device(std::vector<bfloat16_t>(128));
      ops::GroupedGemm<bfloat16_t>({2, 8, 8, 8})
          .launch(rank.stream(), data, data, rank.device(std::vector{4, count}), rank.device<bfloat16_t>(64));
    };
    EXPECT_THAT(failures_of([&] { run_on_ranks(1, launch); }), testing::HasSubstr(words));
  }
}

}  // namespace
