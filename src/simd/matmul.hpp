// The cube unit's matrix product, on operands in the chip's fractal layouts.
#pragma once

#include "simd/lookahead.hpp"
#include "simd/matrix_view.hpp"
#include "tilepod/isa/element.hpp"

namespace tilepod::simd {

/// With C0 = 32 bytes of elements: `a` has row-major 16 x C0 fractals in any order, `b` column-major C0 x 16 fractals,
/// and `c` row-major 16 x 16 fractals that run down first. Every view starts at its first element and holds whole
/// fractals.
struct Product {
  ElementType input;  // F16, BF16 and F32 accumulate in float, I8 in int32_t
  MatrixView c;
  MatrixView a;
  MatrixView b;
  std::int64_t m;
  std::int64_t k;
  std::int64_t n;
  bool accumulate;
  Lookahead* lookahead = nullptr;
};

/// c = a * b, or c += a * b. Only the first k terms count. The rest of a fractal that m or n cuts may be overwritten.
void matmul(const Product& product);

}  // namespace tilepod::simd
