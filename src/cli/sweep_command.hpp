// `tilepod sweep`.
#pragma once

#include <filesystem>
#include <optional>

#include "cli/commands.hpp"

namespace tilepod::cli {

void add_sweep_command(Commands& commands);

/// For a command that a sweep runs: when the present run began. Older outputs are another run's.
std::optional<std::filesystem::file_time_type> start_of_swept_run();

}  // namespace tilepod::cli
