// The flags and barriers that the vendor's compiler puts between instructions in automatic mode.
#pragma once

#include "machine/touched_bytes.hpp"

namespace tilepod::front {

/// They order any two instructions of a core that touch the same bytes, if one of them writes. Only listeners hear of
/// them.
class AutomaticFlags : public machine::LanguageState {
 public:
  using Span = machine::Region::Span;

  explicit AutomaticFlags(machine::Core& core) : core_(core) {}
  static AutomaticFlags& of(machine::Core& core) {
    return core.state_of<AutomaticFlags>(machine::Language::PtoAutomatic);
  }

  /// The scalar unit is about to reach an element.
  void note_element(machine::Use use, Span span);

 private:
  static constexpr std::array kPipes = {isa::Pipe::S,    isa::Pipe::V,    isa::Pipe::M,  isa::Pipe::Mte1,
                                        isa::Pipe::Mte2, isa::Pipe::Mte3, isa::Pipe::Fix};

  void note_step(isa::Pipe pipe) override;
  void note_access(machine::Use use, const machine::Region& region) override;
  /// Calls `order` with each pipe that the current one must now wait for.
  template <typename Order>
  void note(machine::Use use, Span span, Order order);

  machine::Core& core_;
  std::size_t pipe_ = 0;  // of the latest step
  std::vector<std::pair<machine::Use, Span>> operands_;
  /// By the pipe that has touched them, and the one that has not waited for it since.
  std::array<std::array<machine::TouchedBytes, kPipes.size()>, kPipes.size()> touched_;
};

}  // namespace tilepod::front
