// Whether wrong results are those of an operator that has lost one rank's share, or taken it twice.
#pragma once

#include "testkit/diagnosis.hpp"
#include "testkit/recipe.hpp"

namespace tilepod::testkit {

/// Reads the inputs in `folder` at the sampled mismatches of `rank`. Without them it finds nothing.
std::optional<Diagnosis> diagnose_shares(const Recipe& recipe, const std::filesystem::path& folder, int rank,
                                         const Mismatches& found);

}  // namespace tilepod::testkit
