// Feeds a schedule of the library's GEMM to the timing model, with nothing compiled.
#pragma once

#include "tune/problem.hpp"

namespace tilepod::tune {

/// With a cold L2, as for a first launch under `tilepod profile`.
Candidate predict(const Problem& problem, const ops::GemmSchedule& schedule);

}  // namespace tilepod::tune
