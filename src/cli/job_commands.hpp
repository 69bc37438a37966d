// `tilepod run` and `check`.
#pragma once

#include "cli/commands.hpp"

namespace tilepod::cli {

void add_job_commands(Commands& commands);

}  // namespace tilepod::cli
