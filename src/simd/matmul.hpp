// The cube unit's matrix product, on operands in the chip's fractal layouts.
#pragma once

#include "simd/fractals.hpp"
#include "simd/lookahead.hpp"
#include "tilepod/isa/element.hpp"

namespace tilepod::simd {

/// `c` has row-major 16 x 16 fractals that run down first. Every operand starts at its first element and holds whole
/// fractals.
struct Product {
  ElementType input;  // F16, BF16 and F32 accumulate in float, I8 in int32_t
  MatrixView c;
  Fractals a;
  Fractals b;
  std::int64_t m;
  std::int64_t k;
  std::int64_t n;
  bool accumulate;
};

/// c = a * b, or c += a * b. Only the first k terms count. The rest of a fractal that m or n cuts may be overwritten.
void matmul(const Product& product, Lookahead& lookahead);

}  // namespace tilepod::simd
