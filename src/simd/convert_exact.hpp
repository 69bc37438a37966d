// The conversion of any type to any other, one element at a time and in integer arithmetic.
#pragma once

#include "simd/convert.hpp"

namespace tilepod::simd {

/// As convert, for two different types.
void convert_exact(const Conversion& conversion, void* dst, const void* src, std::size_t count);

}  // namespace tilepod::simd
