// `tilepod chip`, `tilepod validate` and `tilepod calibrate`.
#pragma once

#include "cli/commands.hpp"

namespace tilepod::cli {

void add_model_commands(Commands& commands);

}  // namespace tilepod::cli
