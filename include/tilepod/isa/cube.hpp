// The operations of the cube unit, and of the pipe that empties its accumulator.
#pragma once

#include "tilepod/isa/operand.hpp"

namespace tilepod::isa {

/// c = start + a * b, on PIPE_M. The buffers carry no shape: all three pitches follow from m, k and n.
struct Multiply {
  enum class Start : std::uint8_t { Zero, Accumulator, Bias };

  ElementType input;
  Address c;
  Address a;
  Address b;
  std::int64_t m;
  std::int64_t k;
  std::int64_t n;
  Start start = Start::Zero;
  Address bias = 0;
  UnitFlag unit_flag = UnitFlag::Ignore;
  bool aligns_k = false;     // floats in `a` are padded to 16 columns, and not to 8
  bool a_is_vector = false;  // m is 1, and the k elements of `a` are neighbours
  bool is_int4 = false;      // two to each element of `input`
  bool is_sparse = false;    // `b` holds two of every four rows, and LoadIndices has said which
  ElementType input_of_b = input;
  bool is_scaled = false;  // as in the MX formats, by fractals of 16 rows of `a` or columns of `b`, and 2 groups
  Address a_scales = 0;
  Address b_scales = 0;
};

/// Where the cube looks for the scales of the matrix at this address of L0A or L0B.
constexpr Address scales_beside(Address matrix) { return matrix % (64 << 10) / kBytesPerScale; }

/// Brings two bits from L1 for each element of some fractals of L0B, on PIPE_MTE1.
struct LoadIndices {
  Address fractals;
  Address src;
  std::int64_t count;
};

/// Moves a matrix out of L0C on PIPE_FIX, and converts it. Into global memory it obeys the atomic mode.
struct Fixpipe {
  enum class Quantisation : std::uint8_t { None, Scale, Shift };

  Operand dst;
  Operand src;
  std::int64_t rows;
  std::int64_t cols;
  bool rectifies = false;
  UnitFlag unit_flag = UnitFlag::Ignore;
  Quantisation quantisation = Quantisation::None;
  bool is_by_column = false;    // a table gives each column its word, in place of the register
  std::int64_t first_word = 0;  // of that table
};

/// The layout of L0C: columns of fractals, each `pitch` rows high.
constexpr Operand accumulator(ElementType element, Address address, std::int64_t pitch) {
  constexpr std::int64_t kRowBytes = kFractalRows * 4;
  return {Space::L0C,
          element,
          address,
          {kRowBytes, kFractalRows, kFractalRows * kRowBytes},
          {4, kFractalRows, pitch * kRowBytes}};
}

}  // namespace tilepod::isa
