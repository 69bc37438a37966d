// Why one configuration of a GEMM beats another, in the terms of those who tune CATLASS by hand.
#pragma once

#include "tune/search.hpp"

namespace tilepod::tune {

struct Reason {
  std::string rule;
  std::string message;
};

/// `start` is the default, or what the user has now; `start_name` is "the default" or the like.
std::vector<Reason> explain(const Problem& problem, const Candidate& start, const std::string& start_name,
                            const Ranking& ranking);

}  // namespace tilepod::tune
