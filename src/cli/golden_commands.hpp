// `tilepod golden` and `tilepod compare`.
#pragma once

#include "cli/commands.hpp"

namespace tilepod::cli {

void add_golden_commands(Commands& commands);

}  // namespace tilepod::cli
