// Comparisons and selections. A mask has a bit for each element, lowest first, and each of its rows starts a byte.
#pragma once

#include "simd/elementwise.hpp"

namespace tilepod::simd {

/// Only NotEqual holds for a NaN.
enum class Comparison : std::uint8_t { Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual };

/// Clears the bits that are left over in a row's last byte.
void compare(Comparison comparison, ElementType type, Extent extent, Output mask, Input a, Input b);

/// dst = a where the mask's bit is set, else b. `dst` may equal `a` or `b`.
void select(ElementType type, Extent extent, Output dst, Input mask, Input a, Input b);

}  // namespace tilepod::simd
