// Finds the barriers and flags that a run did not need, or needed only a part of.
#pragma once

#include <functional>

#include "ordering/trace.hpp"
#include "report/surplus.hpp"

namespace tilepod::ordering {

/// The user's lines that lead to a site, the innermost first. Empty for one in a library.
using Locate = std::function<std::vector<report::SourceLine>(std::uint64_t site)>;

/// They can all go together. Whatever was in order, and touches the same bytes or comes before a signal, stays so.
std::vector<report::Surplus> find_surplus(Traces traces, const Locate& locate);

}  // namespace tilepod::ordering
