// Conversions to and from the floats of 8 and 4 bits.
#pragma once

#include "simd/convert.hpp"

namespace tilepod::simd {

/// As convert, where the other type is a wider float. The 4-bit types always clamp, and make 0 of a NaN.
void convert_byte_floats(const Conversion& conversion, void* dst, const void* src, std::size_t count);

}  // namespace tilepod::simd
