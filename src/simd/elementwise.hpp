// Elementwise arithmetic. Integers wrap; half and bfloat16 round to nearest even after each operation.
#pragma once

#include "tilepod/isa/element.hpp"

namespace tilepod::simd {

enum class UnaryOp : std::uint8_t {
  Copy,
  Not,
  Neg,
  Abs,
  Relu,
  Recip,
  // Floating types only:
  Exp,
  Log,
  Sqrt,
  Rsqrt,
};

enum class BinaryOp : std::uint8_t {
  Add,
  Max,
  Min,
  Sub,
  Mul,
  Div,  // integers round towards zero, and a zero divisor gives 0
  And,
  Or,
  Xor,
  Shl,   // a count that is negative, or not below the width, shifts every bit out
  Shr,   // likewise; signed types shift their sign in
  Rem,   // has the sign of the divisor; an integer divisor of zero leaves the dividend
  Fmod,  // the same, with the sign of the dividend
  Pow,   // a negative integer exponent divides
  // Floating types only:
  SubRelu,
  LeakyRelu,  // a if it is positive, else a * b
};

/// Floating types only. The product is rounded before the sum.
enum class TernaryOp : std::uint8_t { MulAdd, MulAddRelu };

/// A rectangle of elements whose rows are contiguous. Pitches are in bytes; an input with pitch 0 repeats one row.
struct Extent {
  std::size_t rows;
  std::size_t cols;
};
struct Output {
  void* data;
  std::ptrdiff_t pitch;
};
struct Input {
  const void* data;
  std::ptrdiff_t pitch;
  bool one_per_row = false;  // the row's first element stands for all of it; with pitch 0, a scalar
};

/// These touch no byte outside the rectangles. `dst` may equal an input, but its rows must not overlap each other.
void unary(UnaryOp op, ElementType type, Extent extent, Output dst, Input a);
void binary(BinaryOp op, ElementType type, Extent extent, Output dst, Input a, Input b);
void ternary(TernaryOp op, ElementType type, Extent extent, Output dst, Input a, Input b, Input c);

}  // namespace tilepod::simd
