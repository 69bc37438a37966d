#include "front/pto/freed_slots.hpp"

#include "report/source_lines.hpp"

namespace tilepod::front {

void FreedSlots::forget(Span span) {
  std::erase_if(slots_, [span](const Slot& slot) { return slot.span.overlaps(span); });
}

/// A core that writes there has put the bytes to another use. If the producer still needs them, that is a race.
void FreedSlots::note_access(machine::Use use, const machine::Region& region) {
  const Span span = region.span();
  const auto slot = std::ranges::find_if(slots_, [span](const Slot& freed) { return freed.span.overlaps(span); });
  if (slot == slots_.end()) return;
  if (use == machine::Use::Read) {
    core_.report({machine::Fault::UseAfterFree,
                  fmt::format("{} reads a pipe's slot that the TFREE at {} has given back to the producer",
                              core_.instruction(), report::line_of_call(slot->site)),
                  "call TFREE after the last instruction that reads the slot"});
  }
  forget(span);
}

}  // namespace tilepod::front
