// The host's name for one of the chip's 16-bit floats.
#pragma once

// Programs rely on this header to bring it in.
#include <cmath>

#include "tilepod/half.hpp"

namespace op {
using bfloat16 = tilepod::BFloat16;
}
