// The flags and barriers that the vendor's compiler puts between a vector core's calls on tensors.
#pragma once

#include "machine/touched_bytes.hpp"

namespace tilepod::ascend_c {

/// They order V after V, and the scalar unit with each of V, MTE2 and MTE3, wherever two calls touch the same bytes and
/// one of them writes. Only listeners hear of them.
class CompilerFlags {
 public:
  explicit CompilerFlags(machine::Core& core) : core_(core) {}

  void begin_step(isa::Pipe pipe);
  /// An operand of the latest step.
  void note_operand(machine::Use use, machine::Region::Span span);
  /// The scalar unit is about to reach an element.
  void note_element(machine::Use use, machine::Region::Span span);
  /// The program's own.
  void note_barrier(isa::Pipe pipe);

 private:
  using Span = machine::Region::Span;

  static constexpr std::array kPartners = {isa::Pipe::V, isa::Pipe::Mte2, isa::Pipe::Mte3};

  void end_step();

  machine::Core& core_;
  std::size_t partner_ = kPartners.size();  // of the latest step, if it has one
  std::vector<std::pair<machine::Use, Span>> operands_;
  machine::TouchedBytes within_vector_;
  std::array<machine::TouchedBytes, kPartners.size()> to_scalar_;
  std::array<machine::TouchedBytes, kPartners.size()> from_scalar_;
};

}  // namespace tilepod::ascend_c
