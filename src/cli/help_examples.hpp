#pragma once

#include <CLI/CLI.hpp>

namespace tilepod::cli {

/// Ends the help of the command, and that of each subcommand, with examples.
void add_help_examples(CLI::App& app);

}  // namespace tilepod::cli
