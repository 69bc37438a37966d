#include "tilepod/ops/moe.hpp"

#include "data.hpp"

namespace {

/// Each token but the first goes to one expert of each rank, with a weight of 1, so it comes back doubled.
void run_moe(ops::MoeForm form, int tokens, int hidden) {
  run_on_ranks(2, [=](Rank& rank) {
    ops::MoeExchange<half> moe(rank.team(), {tokens, hidden, 2, 4}, {form, 3});
    half* x = rank.device<half>(tokens * hidden);
    half* rows = rank.device<half>(moe.capacity() * hidden);
    auto* bytes = rank.device<int8_t>(moe.capacity() * hidden);
    auto* scales = rank.device<float>(moe.capacity());
    auto* counts = rank.device<int32_t>(2);
    for (int seed = 0; seed < 20; seed += 10) {
      std::vector<int> experts = varied(2 * tokens, seed + rank.id());
      for (int choice = 0; choice < 2 * tokens; ++choice) experts[choice] = choice % 2 * 2 + std::abs(experts[choice]);
      experts[0] = experts[1] = -1;
      const ops::MoeRouting routing{rank.device(experts), rank.device(std::vector<float>(2 * tokens, 1)), tokens};
      fill_in_stream(rank, x, as<half>(varied(tokens * hidden, 1 + seed + rank.id())));
      moe.dispatch(routing, x, bytes, scales, counts);
      std::vector<int> values = varied(tokens * hidden, seed + rank.id());
      fill_in_stream(rank, x, as<half>(values));
      moe.dispatch(routing, x, rows, counts);
      moe.combine(rows, x);
      moe.combine(rows, x);
      std::fill_n(values.begin(), hidden, 0);
      expect_exactly(rank, x, plus(values, values));
    }
  });
}

TEST(Operators, MoeAtOnce) { run_moe(ops::MoeForm::Latency, 20, 9000); }
TEST(Operators, MoeStreamed) { run_moe(ops::MoeForm::Throughput, 400, 64); }

}  // namespace
