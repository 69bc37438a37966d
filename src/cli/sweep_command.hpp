// `tilepod sweep`.
#pragma once

#include "cli/commands.hpp"

namespace tilepod::cli {

void add_sweep_command(Commands& commands);

}  // namespace tilepod::cli
