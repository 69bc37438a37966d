// The configurations that the tuner chooses from.
#pragma once

#include "tune/problem.hpp"

namespace tilepod::tune {

/// Every family and pair of tiles that fits the chip and the pins, each with the first of its `orders`. Throws
/// ops::Error, naming the buffer and its bytes, if the pins leave none.
std::vector<ops::GemmSchedule> tilings(const Problem& problem, const Pins& pins);

/// The policies and swizzles of one tiling.
std::vector<ops::GemmSchedule> orders(const ops::GemmSchedule& tiling, const Pins& pins);

}  // namespace tilepod::tune
