// The unit flag, through which products and stores hand L0C over without flags between their pipes.
#pragma once

#include "machine/core.hpp"
#include "machine/region.hpp"

namespace tilepod::machine {

/// Orders `pipe` after the other of PIPE_M and PIPE_FIX. Operations run in program order here, so a bit that is not
/// yet as `pipe` needs it is a violation.
void pass_unit_flag(Core& core, Pipe pipe, isa::UnitFlag flag, const Region& accumulator);
/// Only orders the two pipes, and leaves the bits alone: for an operation that is about to be queued.
void await_unit_flag(Core& core, Pipe pipe, isa::UnitFlag flag);

}  // namespace tilepod::machine
