// The whole answer for one shape, as text and as JSON.
#pragma once

#include "tune/explanation.hpp"

namespace tilepod::tune {

struct Tuning {
  /// `present` is what the user has now; without it, gains are over the default.
  Tuning(const Problem& problem, const Pins& pins, const SearchOptions& options,
         const std::optional<GemmConfig>& present = {});

  Problem problem;
  std::string start_name;
  Candidate start;
  Ranking ranking;
  std::vector<Reason> reasons;

  const Candidate& winner() const { return ranking.best.front(); }
  std::string text() const;
  /// For a list of shapes.
  static std::string header();
  std::string line() const;
};

/// With several tunings, the candidates are their winners.
std::string json_of(const std::vector<Tuning>& tunings, bool is_list);

}  // namespace tilepod::tune
