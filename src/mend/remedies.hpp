// The insertions for each kind of remedy. Each is only a proposal, until a copy with it has been checked.
#pragma once

#include "mend/plan.hpp"

namespace tilepod::mend {

/// Gives each flag's sets their waits, and its waits their sets.
void balance_flags(Plan& plan);

/// Adds the flag pairs and barriers that cost least, for the findings whose remedy is Order or Drain.
void order_accesses(Plan& plan, std::span<const report::Finding> findings);

/// For the findings whose remedy is a dcci or a fence. These need no trace.
std::vector<Edit> clean_and_fence(Project& project, std::span<const report::Finding> findings,
                                  const std::set<std::string>& banned);

}  // namespace tilepod::mend
