// Looks for Inf and NaN.
#pragma once

#include <string_view>

#include "tilepod/isa/element.hpp"

namespace tilepod::simd {

/// `bytes` are elements of F32, F16 or BF16.
bool are_finite(ElementType type, std::string_view bytes);

}  // namespace tilepod::simd
