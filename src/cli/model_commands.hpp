// `tilepod chip`, `system`, `validate` and `calibrate`.
#pragma once

#include "cli/commands.hpp"

namespace tilepod::cli {

void add_model_commands(Commands& commands);

}  // namespace tilepod::cli
