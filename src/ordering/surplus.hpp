// Finds the barriers and flags that a run did not need, or needed only a part of.
#pragma once

#include <functional>

#include "ordering/trace.hpp"
#include "report/surplus.hpp"

namespace tilepod::ordering {

/// The user's lines that lead to a site, the innermost first. Empty for one in a library.
using Locate = std::function<std::vector<report::SourceLine>(std::uint64_t site)>;

/// All that it returns can be removed at once: accesses to the same bytes, and work before a signal, keep their order.
std::vector<report::Surplus> find_surplus(Traces traces, const Locate& locate);

}  // namespace tilepod::ordering
