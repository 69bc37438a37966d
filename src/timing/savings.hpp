// Prices the barriers and flags that a run did not need.
#pragma once

#include "report/surplus.hpp"
#include "timing/names.hpp"
#include "timing/recorded_kernels.hpp"

namespace tilepod::timing {

/// Gives each its saving, puts the greatest first, and returns advice for the kernels that gain much from all together.
std::vector<report::Advice> price_surplus(std::vector<report::Surplus>& surplus, const RecordedKernels& recorded,
                                          const Names& names);

}  // namespace tilepod::timing
