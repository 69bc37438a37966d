// What happens when a pipe gets past a flag or a barrier, which may be long after its issue.
#pragma once

#include "machine/core.hpp"

namespace tilepod::machine {

void note_flag_passed(Core& core, const events::Flag& flag);
void note_barrier_passed(Core& core, const events::Barrier& barrier);

}  // namespace tilepod::machine
