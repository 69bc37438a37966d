#pragma once

#include "toolchain/build.hpp"

namespace tilepod::toolchain {

/// The command that links the line's inputs with the runtime. `objects` stand for its sources, in order.
Arguments link_command(const Build& build, const Arguments& objects);

}  // namespace tilepod::toolchain
