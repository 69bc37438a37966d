// `tilepod tune`.
#pragma once

#include "cli/commands.hpp"

namespace tilepod::cli {

void add_tune_command(Commands& commands);

}  // namespace tilepod::cli
