// Conversions between element types.
#pragma once

#include "tilepod/isa/element.hpp"

namespace tilepod::simd {

struct Conversion {
  ElementType to;
  ElementType from;
  Rounding rounding = Rounding::NearestEven;
  /// Integer results clamp. Otherwise they keep their low bits, which for infinity are ones, and zeros if it is
  /// negative. NaN gives 0 either way. Floats of 8 bits clamp too, or else overflow to infinity or NaN.
  bool saturate = true;
};

/// Converts `count` elements with a single rounding. float to float rounds to a whole number.
/// A pair of 4-bit floats counts as two. `dst` may equal `src` unless the elements grow.
void convert(const Conversion& conversion, void* dst, const void* src, std::size_t count);

}  // namespace tilepod::simd
