// Chooses a fused operator's tiles, order, chunks and cores, and gives the answer as text and as JSON.
#pragma once

#include "tune/fused_prediction.hpp"
#include "tune/search.hpp"

namespace tilepod::tune {

struct FusedCandidate {
  FusedPlan plan;
  double time;  // in nanoseconds

  ops::FusedConfig config() const { return {plan.schedule.config, plan.vector_blocks, plan.chunk}; }
};

struct FusedTuning {
  /// Throws ops::Error for pins that do not fit.
  FusedTuning(const FusedProblem& problem, const Pins& pins, const SearchOptions& options);

  FusedProblem problem;
  FusedCandidate start;  // the default
  std::vector<FusedCandidate> best;
  std::size_t timed = 0;

  std::string text() const;
  /// For a list of shapes.
  static std::string header();
  std::string line() const;
};

/// With several tunings, the candidates are their winners.
std::string json_of(const std::vector<FusedTuning>& tunings, bool is_list);

}  // namespace tilepod::tune
