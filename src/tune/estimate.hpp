// What arithmetic alone says of a schedule, to choose the ones that are worth the model's time.
#pragma once

#include "tune/problem.hpp"

namespace tilepod::tune {

struct Estimate {
  double least;   // nanoseconds that the model cannot go below, under any policy and swizzle
  double likely;  // nanoseconds
  double effort;  // of predicting it, in ops
};

Estimate estimate(const Problem& problem, const ops::GemmSchedule& schedule);

/// Whether all cores meet between the product and the vector cores' pass.
inline bool has_barrier(GemmFamily family) { return family == GemmFamily::Padding || family == GemmFamily::SplitK; }

/// How many blocks the library launches.
std::int64_t blocks_of(const ops::GemmSchedule& schedule);
double start_time_of(const Problem& problem, const ops::GemmSchedule& schedule);

}  // namespace tilepod::tune
