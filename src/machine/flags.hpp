// Flags and barriers between the pipes of a core.
#pragma once

#include "machine/core.hpp"

namespace tilepod::machine {

/// Hangs, as the chip would, if a pipe waits for a flag that was never set.
void drain_pipes(Core& core, const char* at);

}  // namespace tilepod::machine
