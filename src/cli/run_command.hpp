// `tilepod run`.
#pragma once

#include <cstdint>

#include "cli/supervisor.hpp"
#include "toolchain/installation.hpp"

namespace tilepod::cli {

constexpr double kLongestTimeoutSeconds = 1e9;

struct RunOptions {
  int ranks = 0;  // 0 runs the command as given
  std::vector<std::string> hosts{};
  std::string chip;
  double timeout_seconds = 0;
  bool poisons = false;
  std::optional<int> debugged_rank{};
  bool skips_data = false;  // in modelled time
  bool counts_events = false;
  std::uint64_t seed = 0;
  toolchain::Arguments command;
};

/// Puts the chosen chip in the environment, and returns the flags that build for it.
toolchain::Arguments chip_flags(const RunOptions& options);

/// Builds the program if need be, and sets the environment for it.
JobCommand job_command(const toolchain::Installation& installation, const RunOptions& options);

/// Returns the exit status. Throws if the program cannot be built or started.
int run_program(const toolchain::Installation& installation, const RunOptions& options);

}  // namespace tilepod::cli
