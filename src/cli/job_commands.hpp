// `tilepod run`, `check` and `profile`.
#pragma once

#include "cli/commands.hpp"

namespace tilepod::cli {

void add_job_commands(Commands& commands);

}  // namespace tilepod::cli
