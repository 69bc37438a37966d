// Conversions between element types.
#pragma once

#include "tilepod/entry/element.hpp"

namespace tilepod::simd {

struct Conversion {
  ElementType to;
  ElementType from;
  Rounding rounding = Rounding::NearestEven;
  bool saturate = true;  // integer results clamp and NaN gives 0; otherwise they keep their low bits
};

/// Converts `count` elements with a single rounding. float to float rounds to a whole number.
/// `dst` may equal `src` unless the elements grow.
void convert(const Conversion& conversion, void* dst, const void* src, std::size_t count);

}  // namespace tilepod::simd
