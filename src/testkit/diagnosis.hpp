// From the look of wrong results to their likely cause.
#pragma once

#include "testkit/mismatches.hpp"

namespace tilepod::testkit {

struct Diagnosis {
  std::string name;
  std::string message;
};

/// What the wrong values are like, and where they lie. `by_rank` is what a golden folder's inputs explain.
std::vector<Diagnosis> diagnose(const Mismatches& found, const std::optional<Diagnosis>& by_rank = {});

}  // namespace tilepod::testkit
