// The sizes of a MoE exchange, and how its work and its buffers are cut. Plain C++.
#pragma once

#include "tilepod/ops/error.hpp"
#include "tilepod/ops/parts/peers.hpp"

namespace tilepod::ops {

struct MoeProblem {
  int64_t tokens;  // the most on one rank
  int64_t hidden;
  int64_t topk;
  int64_t experts;       // of all ranks, which hold as many each, in a row
  int64_t capacity = 0;  // the rows that this rank has room for; 0 is the most that distinct experts can give it
};

enum class MoeForm : uint8_t { Auto, Latency, Throughput };

struct MoeConfig {
  MoeForm form = MoeForm::Auto;
  int blocks = 0;  // 0 takes half of the vector cores
};

namespace internal {

constexpr int64_t kMostMoeTokens = 1 << 16;
constexpr int64_t kMostHidden = 1 << 14;
constexpr int64_t kMostTopk = 32;
constexpr int64_t kMostExperts = 2048;
/// What a block holds in UB: the routes of one part, and the counts of all lists with their sums.
constexpr int64_t kMostRoutesInAPart = 8192;
constexpr int64_t kMostCounts = 28 << 10;

/// A rank cuts its tokens into parts, and makes of each part one list of routes for each rank.
struct MoePlan {
  MoeProblem problem;
  MoeForm form;
  int32_t ranks;
  int32_t blocks;
  int64_t parts;
  int64_t slots;  // the parts whose sums the outbox holds at once

  OPS_HOST_AND_DEVICE int64_t own_experts() const { return problem.experts / ranks; }
  /// Of one list's counts, which start at a multiple of 32 bytes.
  OPS_HOST_AND_DEVICE int64_t counts_pitch() const { return round_up(own_experts(), 8); }
  OPS_HOST_AND_DEVICE int64_t counts_of_a_part() const { return ranks * counts_pitch(); }
  OPS_HOST_AND_DEVICE int64_t part_tokens() const { return ceil_div(problem.tokens, parts); }
  OPS_HOST_AND_DEVICE int64_t lists() const { return parts * ranks; }
  /// A head and the routes. Lists share no cache line.
  OPS_HOST_AND_DEVICE int64_t list_pitch() const { return round_up(1 + part_tokens() * problem.topk, 16); }
  /// A quantised row is followed by its scale.
  OPS_HOST_AND_DEVICE int64_t scale_offset() const { return round_up(problem.hidden, 32); }
  OPS_HOST_AND_DEVICE int64_t row_pitch(int64_t element_bytes) const {
    return round_up(element_bytes == 1 ? scale_offset() + 32 : problem.hidden * element_bytes, 512);
  }
  /// In the throughput form, the blocks that sum rows for other ranks. The others fetch those sums.
  OPS_HOST_AND_DEVICE int32_t senders() const { return blocks * 5 / 12 > 0 ? blocks * 5 / 12 : 1; }
};

inline void check_moe_problem(const MoeProblem& problem, int ranks) {
  const auto check_range = [](const char* what, int64_t value, int64_t least, int64_t most) {
    if (value < least || value > most) refuse("MoE: ", what, " is ", value, ", but must be from ", least, " to ", most);
  };
  check_range("the count of tokens", problem.tokens, 1, kMostMoeTokens);
  check_range("the hidden size", problem.hidden, 1, kMostHidden);
  check_range("top-k", problem.topk, 1, kMostTopk);
  check_range("the count of experts", problem.experts, 1, kMostExperts);
  check_range("the capacity", problem.capacity, 0, INT32_MAX);
  if (problem.experts % ranks != 0) refuse("MoE: ", ranks, " ranks cannot share ", problem.experts, " experts evenly");
}

/// Throws ops::Error.
inline MoePlan plan_moe(const MoeProblem& problem, const MoeConfig& config, int ranks, int vector_cores) {
  constexpr int64_t kMostTokensForLatency = 256;
  constexpr int64_t kTokensInAPart = 64;
  constexpr int64_t kPartsForLatency = 8;
  check_moe_problem(problem, ranks);
  if (config.form > MoeForm::Throughput) refuse("MoE: ", static_cast<int>(config.form), " is no MoeForm");
  MoePlan plan{problem, config.form, ranks, config.blocks != 0 ? config.blocks : vector_cores / 2, 1, 1};
  if (plan.form == MoeForm::Auto)
    plan.form = problem.tokens <= kMostTokensForLatency ? MoeForm::Latency : MoeForm::Throughput;
  if (problem.capacity == 0) plan.problem.capacity = ranks * problem.tokens * smaller(problem.topk, plan.own_experts());
  if (plan.form == MoeForm::Throughput && plan.blocks == 1) refuse("MoE: the throughput form needs 2 blocks or more");

  const int64_t least_parts = ceil_div(problem.tokens, kMostRoutesInAPart / problem.topk);
  const int64_t most_parts = (kMostCounts - 2 * plan.counts_pitch()) / plan.counts_of_a_part() - 2;
  if (least_parts > most_parts) {
    refuse("MoE: with top-", problem.topk, " of ", problem.experts, " experts on ", ranks,
           " ranks, a rank can have up to ", most_parts * (kMostRoutesInAPart / problem.topk), " tokens, but it has ",
           problem.tokens);
  }
  const int64_t wanted = plan.form == MoeForm::Latency ? smaller(problem.tokens, kPartsForLatency)
                                                       : ceil_div(problem.tokens, kTokensInAPart);
  plan.parts = larger(smaller(wanted, most_parts), least_parts);
  plan.slots = plan.form == MoeForm::Latency ? plan.parts : smaller(ceil_div(plan.senders(), ranks) + 2, plan.parts);
  return plan;
}

}  // namespace internal
}  // namespace tilepod::ops
