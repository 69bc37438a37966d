// Operations that move data. The two spaces decide the pipe.
#pragma once

#include "tilepod/isa/operand.hpp"

namespace tilepod::isa {

/// Elements that a copy writes on both sides of each row.
struct Padding {
  std::int64_t before = 0;
  std::int64_t after = 0;
  bool repeats_first_element = false;
  std::uint64_t bits = 0;
};

/// It moves bits, unless the two elements differ in size. Into global memory it obeys the atomic mode.
struct Copy {
  Operand dst;
  Operand src;
  std::int64_t rows;
  std::int64_t cols;
  Padding padding = {};
};

/// Transposes 4-bit elements on their way into L0. Each byte of `src` is two columns, and each of `dst` two of its
/// rows.
struct TurnPairs {
  Operand dst;
  Operand src;
  std::int64_t rows;
  std::int64_t cols;  // in bytes
};

/// Sets each element of a matrix in L1, L0A or L0B to `bits`.
struct Fill {
  Operand dst;
  std::int64_t rows;
  std::int64_t cols;
  std::uint64_t bits;
};

/// How many fractals make a square of elements this wide, or 1 for 0 bits. A square of 32-bit elements is two fractals
/// side by side. In any other they lie one below the other.
constexpr std::int64_t fractals_in_square(int bits) { return bits == 0 || bits == 16 ? 1 : bits == 4 ? 4 : 2; }

/// Each repeat moves one fractal, or turns the fewest that make a square. Pitches are in bytes.
struct LoadFractals {
  Space dst_space;
  Address dst;
  Space src_space;
  Address src;
  std::int64_t repeats;
  std::int64_t dst_pitch;
  std::int64_t src_pitch;
  int transposed_bits = 0;         // the width of an element; 0 if nothing is turned
  std::int64_t fractal_pitch = 0;  // between the fractals of a turned square
};

/// Loads a window of the matrix that has a row for each position of a filter on an image in L1. The image's size and
/// its padding are in registers.
struct Unfold {
  struct Filter {
    std::int64_t taps;
    std::int64_t stride;
    std::int64_t dilation;
  };

  Space dst_space;
  Address dst;
  Address src;
  ElementType element;
  std::int64_t first_row;
  std::int64_t rows;
  std::int64_t first_col;
  std::int64_t cols;
  std::int64_t channels;
  Filter across;
  Filter down;
  bool transposes;
  bool uses_second_image;
};

}  // namespace tilepod::isa
