// Finds the fastest configurations of a GEMM.
#pragma once

#include <functional>

#include "tune/problem.hpp"

namespace tilepod::tune {

/// Less than this is within the model's roughness, and no reason for a more complex configuration.
inline constexpr double kLeastGain = 0.01;

struct SearchOptions {
  std::size_t kept = 5;
  /// Times every configuration whose lower bound is below the best time so far, however long that takes.
  bool is_exhaustive = false;
  std::function<void(const std::string&)> progress = [](const std::string& /*text*/) {};
};

struct Ranking {
  std::vector<Candidate> best;  // the fastest first, and each with another family or L1 tile
  std::vector<Candidate> best_of_families;
  std::size_t configurations = 0;
  std::size_t timed = 0;
};

/// The result depends on neither the machine nor its load. Throws ops::Error if the pins do not fit.
Ranking search(const Problem& problem, const Pins& pins, const SearchOptions& options);

}  // namespace tilepod::tune
