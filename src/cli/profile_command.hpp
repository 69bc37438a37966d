// tilepod profile.
#pragma once

#include "cli/commands.hpp"

namespace tilepod::cli {

void add_profile_command(Commands& commands);

}  // namespace tilepod::cli
