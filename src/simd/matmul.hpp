// The cube unit's matrix product, on operands in the chip's boxed layouts.
#pragma once

#include "simd/lookahead.hpp"
#include "simd/matrix_view.hpp"
#include "tilepod/entry/element.hpp"

namespace tilepod::simd {

/// With C0 = 32 bytes of elements: `a` has row-major 16 x C0 boxes in any order, `b` column-major C0 x 16 boxes, and
/// `c` row-major 16 x 16 boxes that run down first. Every view starts at its first element and holds whole boxes.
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

/// c = a * b, or c += a * b. Only the first k terms count. The rest of a box that m or n cuts may be overwritten.
void matmul(const Product& product);

}  // namespace tilepod::simd
