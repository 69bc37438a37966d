// Waiting for what others write to global memory.
#pragma once

#include "machine/core.hpp"

namespace tilepod::machine {

/// `passes` reads bytes that the core watches.
void await_memory(Core& core, const std::function<bool()>& passes, const std::function<std::string()>& describe);

}  // namespace tilepod::machine
