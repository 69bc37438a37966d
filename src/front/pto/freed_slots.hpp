// The slots that a consumer has given back, so that a checked job can name a read of one.
#pragma once

#include "machine/core.hpp"

namespace tilepod::front {

class FreedSlots : public machine::LanguageState {
 public:
  using Span = machine::Region::Span;

  explicit FreedSlots(machine::Core& core) : core_(core) {}
  static FreedSlots& of(machine::Core& core) { return core.state_of<FreedSlots>(machine::Language::PtoPipes); }

  /// By the current instruction.
  void add(Span slot) { slots_.push_back({slot, core_.last_site()}); }
  void forget(Span span);

 private:
  struct Slot {
    Span span;
    const void* site;
  };

  void note_access(machine::Use use, const machine::Region& region) override;

  machine::Core& core_;
  std::vector<Slot> slots_;
};

}  // namespace tilepod::front
