// What each elementwise operation gives for one element, in long double or in 128-bit integers.
#pragma once

#include "reference.hpp"
#include "simd/masks.hpp"

namespace tilepod::simd::test {

/// Each result is a value of `type`.
Exact result_of(UnaryOp op, ElementType type, Exact a);
Exact result_of(BinaryOp op, ElementType type, Exact a, Exact b);
Exact result_of(TernaryOp op, ElementType type, Exact a, Exact b, Exact c);
bool holds(Comparison comparison, Exact a, Exact b);

/// By how many units in the last place a result may be off.
int tolerance_of(UnaryOp op, ElementType type);
int tolerance_of(BinaryOp op, ElementType type);

/// Any NaN is as good as another.
bool is_close(ElementType type, std::uint64_t bits, Exact expected, int tolerance);

}  // namespace tilepod::simd::test
