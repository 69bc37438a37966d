// The operations of the vector unit. All run on PIPE_V and on UB, and obey the mask unless they say otherwise.
#pragma once

#include <array>
#include <optional>

#include "tilepod/isa/operand.hpp"

namespace tilepod::isa {

/// Block j of repeat i lies `i * repeat_pitch + j * block_pitch` blocks after `address`.
struct VectorOperand {
  Address address = 0;
  ElementType element = ElementType::U8;
  std::int64_t block_pitch = 1;
  std::int64_t repeat_pitch = kBlocksInRepeat;
  bool is_int4 = false;
};

enum class Arithmetic : std::uint8_t {
  Duplicate,  // of the scalar
  Copy,       // in counter mode the count is that of each repeat
  Convert,
  Dequantise,  // by the register's factor
  Not,
  Abs,
  Relu,
  Reciprocal,
  Exp,
  Log,
  Sqrt,
  Rsqrt,
  // With a second operand, or the scalar:
  Add,
  Sub,
  Mul,
  Div,
  Max,
  Min,
  And,
  Or,
  ShiftLeft,
  ShiftRight,
  ShiftRightRounding,
  LeakyRelu,
  AddProduct,   // dst += a * b
  ScaleAndAdd,  // dst = dst * a + b
};

/// The result is converted to the type of `dst`. The widest type decides how many elements a repeat has.
struct Elementwise {
  Arithmetic op;
  std::int64_t repeats;
  VectorOperand dst;
  VectorOperand a = {};
  VectorOperand b = {};
  std::optional<std::uint64_t> scalar = {};
  bool rectifies = false;
  Rounding rounding = Rounding::NearestEven;
  bool dequantises = false;  // the result, by the register's factor
};

/// Sums add neighbours as a tree, in the operand's type. Of equal extremes, the first counts.
struct Reduce {
  enum class Group : std::uint8_t { Repeat, Block, Pair };
  enum class Result : std::uint8_t { ValueAndIndex, IndexAndValue, Value, Index, Register };

  Arithmetic op;  // Add, Max or Min
  Group group;
  Result result;
  std::int64_t repeats;
  Address dst;
  std::int64_t dst_pitch;  // in the results of a repeat
  VectorOperand src;
};

/// Gives a bit for each element. Into UB it ignores the mask, and the repeats' bits follow each other.
struct Compare {
  Comparison comparison;
  std::int64_t repeats;
  std::optional<Address> dst;  // or else the compare register
  VectorOperand a;
  VectorOperand b = {};
  std::optional<std::uint64_t> scalar = {};
};

/// Takes `a` where the bit is set. The modes differ in what the compare register holds.
struct Select {
  enum class Register : std::uint8_t { Bits, Scalar, AddressOfBits };

  Register mode;
  std::int64_t repeats;
  VectorOperand dst;
  VectorOperand a;
  VectorOperand b;  // the bits, if the register holds the scalar
};

/// Copies between the compare register and 16 bytes of UB.
struct MoveCompareBits {
  Address address;
  bool to_register;
};

/// Each repeat fills a block with each of the next eight elements. It has no mask.
struct Broadcast {
  std::int64_t repeats;
  VectorOperand dst;
  Address src;
};

/// Reads elements, or whole blocks with no mask, at 32-bit offsets in bytes from `base`.
struct Gather {
  bool takes_blocks;
  std::int64_t repeats;
  VectorOperand dst;
  Address offsets;
  Address base;
};

/// Packs the elements that a pattern keeps. In counter mode the count is that of each repeat.
struct Compress {
  int pattern;  // 0 reads `bits`; 1 and 2 keep one of two, 3 to 6 one of four, and 7 all
  std::int64_t repeats;
  Address dst;
  VectorOperand src;
  Address bits;
  std::int64_t bits_pitch;  // in blocks
};

/// Each repeat makes 32 records of a score and an index, highest first. It has no mask.
struct Sort {
  ElementType element;
  std::int64_t repeats;
  Address dst;
  Address scores;
  Address indices;
};

/// Merges sorted lists of records. It has no mask.
struct Merge {
  ElementType element;
  std::int64_t repeats;
  Address dst;
  std::array<Address, 4> lists;
  std::array<std::int64_t, 4> lengths;  // 0 for a list that is not in use
  bool stops_at_first_end;
};

/// Turns a matrix whose rows are 16 blocks. It has no mask.
struct Transpose {
  using Blocks = std::array<Address, 16>;

  ElementType element;
  std::int64_t repeats;
  Blocks dst;
  Blocks src;
  std::int64_t dst_pitch = 0;  // in blocks
  std::int64_t src_pitch = 0;
  bool to_high_half = false;  // of each block, for bytes
  bool from_high_half = false;
};

}  // namespace tilepod::isa
