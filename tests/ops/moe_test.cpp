#include "tilepod/ops/moe.hpp"

#include <cmath>

#include "support.hpp"

namespace {

using ops::MoeForm;

/// One rank's batch. Ranks differ in their tokens, and the second has none.
struct Batch {
  Batch(const ops::MoeProblem& problem, int rank, int seed)
      : tokens(rank == 1 ? 0 : std::max<int64_t>(problem.tokens - rank - seed, 1)),
        x(small_integers(tokens * problem.hidden, 1000 * seed + rank, 4)),
        weights(small_integers(tokens * problem.topk, seed + rank, 1)),
        experts(tokens * problem.topk) {
    std::minstd_rand random(77 * seed + rank + 1);
    // Some choices are empty and some repeat, and the low experts get most.
    for (int32_t& expert : experts) expert = static_cast<int32_t>(random() % (2 + random() % problem.experts)) - 1;
  }

  int64_t tokens;
  std::vector<float> x;
  std::vector<float> weights;
  std::vector<int32_t> experts;
};

/// Expert e multiplies by 1 or 2.
float factor_of(int64_t expert) { return static_cast<float>(1 + expert % 2); }

/// What a rank should get, in plain loops.
struct Expected {
  Expected(const ops::Team& team, const ops::MoeProblem& problem, int seed) : own(problem, team.rank(), seed) {
    const int64_t each = problem.experts / team.size();
    std::vector<Batch> batches;
    batches.reserve(team.size());
    for (int rank = 0; rank < team.size(); ++rank) batches.emplace_back(problem, rank, seed);
    for (int64_t expert = team.rank() * each; expert < (team.rank() + 1) * each; ++expert) {
      counts.push_back(0);
      for (const Batch& batch : batches) {
        for (int64_t choice = 0; choice < batch.tokens * problem.topk; ++choice) {
          if (batch.experts[choice] != expert) continue;
          ++counts.back();
          for (int64_t col = 0; col < problem.hidden; ++col) {
            rows.push_back(batch.x[choice / problem.topk * problem.hidden + col]);
            answers.push_back(rows.back() * factor_of(expert));
          }
        }
      }
    }
    y.resize(own.x.size());
    for (int64_t choice = 0; choice < own.tokens * problem.topk; ++choice) {
      const int64_t first = choice / problem.topk * problem.hidden;
      for (int64_t at = first; own.experts[choice] >= 0 && at < first + problem.hidden; ++at)
        y[at] += own.weights[choice] * factor_of(own.experts[choice]) * own.x[at];
    }
  }

  Batch own;
  std::vector<int32_t> counts;
  std::vector<float> rows;
  std::vector<float> answers;
  std::vector<float> y;
};

template <typename T>
struct Layer {
  Layer(ops::Team& team, const ops::MoeProblem& problem, const ops::MoeConfig& config)
      : moe(team, problem, config),
        ids(problem.tokens * problem.topk),
        weights(ids.size()),
        x(problem.tokens * problem.hidden),
        rows(moe.capacity() * problem.hidden),
        counts(moe.own_experts()) {}

  ops::MoeRouting load(const Batch& batch) const {
    ops::upload(ids.data(), batch.experts);
    ops::upload(weights.data(), batch.weights);
    ops::upload(x.data(), converted<T>(batch.x));
    return {ids.data(), weights.data(), batch.tokens};
  }

  ops::MoeExchange<T> moe;
  ops::DeviceArray<int32_t> ids;
  ops::DeviceArray<float> weights;
  ops::DeviceArray<T> x;
  ops::DeviceArray<T> rows;
  ops::DeviceArray<int32_t> counts;
};

template <typename T>
void expect_round_trips(int ranks, ops::MoeProblem problem, const ops::MoeConfig& config) {
  problem.capacity = ranks * problem.tokens * problem.topk;
  on_ranks(ranks, [&](ops::Team& team) {
    Layer<T> layer(team, problem, config);
    for (int seed = 0; seed < 2; ++seed) {
      SCOPED_TRACE("tokens " + std::to_string(problem.tokens) + ", seed " + std::to_string(seed));
      const Expected expected(team, problem, seed);
      const ops::MoeRouting routing = layer.load(expected.own);
      // The second time, each call follows one of its own kind.
      for (int time = 0; time <= seed; ++time)
        layer.moe.dispatch(routing, layer.x.data(), layer.rows.data(), layer.counts.data());
      team.synchronize();
      EXPECT_EQ(layer.counts.read(), expected.counts);
      EXPECT_TRUE(equals_rounded(ops::download(layer.rows.data(), expected.rows.size()), expected.rows));
      ops::upload(layer.rows.data(), converted<T>(expected.answers));
      for (int time = 0; time <= seed; ++time) layer.moe.combine(layer.rows.data(), layer.x.data());
      team.synchronize();
      EXPECT_TRUE(equals_rounded(ops::download(layer.x.data(), expected.y.size()), expected.y));
    }
  });
}

TEST(Moe, BothFormsRouteAnyCounts) {
  for (const MoeForm form : {MoeForm::Latency, MoeForm::Throughput}) {
    expect_round_trips<bfloat16_t>(1, {1, 1, 1, 1}, {form});
    expect_round_trips<bfloat16_t>(2, {700, 40, 3, 4}, {form, 3});
    expect_round_trips<half>(3, {9, 8200, 2, 402}, {form, 2});
    expect_round_trips<float>(4, {30, 4099, 12, 8}, {form, 7});
    expect_round_trips<bfloat16_t>(8, {300, 300, 8, 64}, {form});
  }
}

TEST(Moe, RunsOnMoreRanksThanAWordHasBits) { expect_round_trips<bfloat16_t>(72, {3, 16, 16, 72}, {MoeForm::Auto, 2}); }

TEST(Moe, QuantisesEachTokenByItsLargestElement) {
  for (const int64_t hidden : {1, 100, 7168, 16384}) {
    const ops::MoeProblem problem{6, hidden, 2, 6, 36};
    on_ranks(3, [&](ops::Team& team) {
      Layer<bfloat16_t> layer(team, problem, {MoeForm::Auto, 4});
      const Expected expected(team, problem, 0);
      const ops::DeviceArray<int8_t> rows(problem.capacity * hidden);
      const ops::DeviceArray<float> scales(problem.capacity);
      const auto quantised = [hidden](std::vector<float> values) {
        std::vector<float> factors;
        for (auto row = values.begin(); row != values.end(); row += hidden) {
          const float largest = std::max(*std::max_element(row, row + hidden), -*std::min_element(row, row + hidden));
          factors.push_back(largest / 127);
          std::for_each(row, row + hidden,
                        [&](float& value) { value = largest > 0 ? std::rint(value * (127 / largest)) : 0; });
        }
        return std::pair{converted<int8_t>(values), factors};
      };
      const auto expect_rows = [&] {
        team.synchronize();
        const auto [bytes, factors] = quantised(expected.rows);
        EXPECT_EQ(ops::download(rows.data(), bytes.size()), bytes) << "hidden " << hidden;
        EXPECT_EQ(ops::download(scales.data(), factors.size()), factors);
        ops::clear(rows.data(), rows.size());
        ops::clear(scales.data(), scales.size());
      };
      const ops::MoeRouting routing = layer.load(expected.own);
      layer.moe.dispatch(routing, layer.x.data(), rows.data(), scales.data(), layer.counts.data());
      expect_rows();
      const ops::DeviceArray given(quantised(expected.own.x).first);
      const ops::DeviceArray given_scales(quantised(expected.own.x).second);
      layer.moe.dispatch(routing, given.data(), given_scales.data(), rows.data(), scales.data(), layer.counts.data());
      expect_rows();
    });
  }
}

TEST(Moe, NamesBadArguments) {
  on_ranks(2, [](ops::Team& team) {
    using Exchange = ops::MoeExchange<half>;
    EXPECT_REFUSED(Exchange(team, {4, 8, 2, 3}), "2 ranks cannot share 3 experts evenly");
    EXPECT_REFUSED(Exchange(team, {4, 16385, 2, 2}), "the hidden size is 16385, but must be from 1 to 16384");
    EXPECT_REFUSED(Exchange(team, {65536, 8, 32, 2048}), "a rank can have up to 2816 tokens, but it has 65536");
    EXPECT_REFUSED(Exchange(team, {4, 8, 2, 2}, {MoeForm::Throughput, 1}), "needs 2 blocks");
    Layer<half> layer(team, {4, 8, 2, 2}, {});
    EXPECT_EQ(layer.moe.capacity(), 8);
    EXPECT_REFUSED(layer.moe.combine(layer.rows.data(), layer.x.data()), "no dispatch has come before it");
    EXPECT_REFUSED(layer.moe.dispatch({layer.ids.data(), layer.weights.data(), 5}, layer.x.data(), layer.rows.data(),
                                      layer.counts.data()),
                   "there are 5 tokens, but it was made for 0 to 4");
  });
}

TEST(FaultsOfMoe, AreNamedWithTheirValues) {
  const auto complaint = [](int32_t expert, int64_t topk_on_the_second) {
    return failures_of([=] {
      on_ranks(2, [=](ops::Team& team) {
        const ops::MoeProblem problem{4, 8, team.rank() == 1 ? topk_on_the_second : 1, 4, 7};
        Layer<half> layer(team, problem, {});
        Batch batch(problem, 0, 0);
        std::fill(batch.experts.begin(), batch.experts.end(), expert);
        layer.moe.dispatch(layer.load(batch), layer.x.data(), layer.rows.data(), layer.counts.data());
        team.barrier();
      });
    });
  };
  EXPECT_EQ(complaint(-1, 1), "");
  EXPECT_THAT(complaint(3, 1), testing::HasSubstr("the experts of rank 1 get 8 rows, but its capacity is 7"));
  EXPECT_THAT(complaint(4, 1), testing::HasSubstr("names the expert 4, but there are 0 to 3, and -1 for none"));
  EXPECT_THAT(complaint(-1, 2), testing::HasSubstr("the ranks disagree on the top-k"));
}

}  // namespace
