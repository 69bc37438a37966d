// The end of a move whose destination may be global memory.
#pragma once

#include "machine/core.hpp"
#include "machine/region.hpp"

namespace tilepod::machine {

/// How a store uses its destination, by the atomic mode.
inline Use use_of_store(const Core& core, Space space) {
  return space == Space::Global && core.registers.atomic_type() != isa::AtomicType::None ? Use::AtomicAdd : Use::Write;
}

/// Reports the write and makes it, converting what comes from an accumulator. Into global memory it obeys the atomic
/// mode, and wakes whoever waits there.
void store(Core& core, const Region& dst, const Region& src, bool rectifies = false);

}  // namespace tilepod::machine
