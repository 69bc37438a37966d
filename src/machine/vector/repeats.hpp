// Cuts the repeats of a vector operation into pieces that are rectangles in every operand.
#pragma once

#include <boost/container/small_vector.hpp>
#include "machine/arithmetic.hpp"
#include "machine/flows.hpp"
#include "machine/operands.hpp"

namespace tilepod::machine {

/// Elements `first` to `first + count` of some repeats.
struct Piece {
  std::int64_t first_repeat;
  std::int64_t repeats;
  std::int64_t first;
  std::int64_t count;
};

enum class Masking : std::uint8_t {
  Obeyed,
  CountsEachRepeat,  // in counter mode, where the repeats then count too
  Ignored,
};

/// What the mask admits.
class Repeats {
 public:
  /// The widest of the operands decides how many elements a repeat has.
  Repeats(Core& core, std::int64_t repeats, Masking masking, std::initializer_list<isa::VectorOperand> operands);

  std::int64_t count() const { return count_; }
  std::int64_t elements_in_repeat() const { return elements_; }
  const auto& pieces() const { return pieces_; }
  bool is_empty() const { return pieces_.empty(); }

  /// A row for each repeat. 4-bit elements come as bytes.
  Region region(const isa::VectorOperand& operand, const Piece& piece) const;
  /// Begins the step on PIPE_V.
  void step(events::Cost cost = events::Cost::Plain, events::Flow flow = events::Flow::Mixing) const;
  /// Reads all repeats into packed rows. Elements that the mask leaves out get `absent`.
  Region read_all(const isa::VectorOperand& operand, std::uint64_t absent, Scratch& scratch) const;

 private:
  void add(Piece piece);
  void add_masked(std::int64_t repeats);

  Core& core_;
  std::int64_t count_ = 0;
  std::int64_t elements_ = INT64_MAX;
  std::int64_t unbroken_ = INT64_MAX;  // elements that are neighbours in every operand
  boost::container::small_vector<Piece, 8> pieces_;
};

inline simd::BinaryOp extreme_or_sum(isa::Arithmetic op) {
  return op == isa::Arithmetic::Max   ? simd::BinaryOp::Max
         : op == isa::Arithmetic::Min ? simd::BinaryOp::Min
                                      : simd::BinaryOp::Add;
}

/// False, and a violation, if the mask or its mode are still those of an earlier kernel.
bool check_mask_is_own(Core& core);

}  // namespace tilepod::machine
