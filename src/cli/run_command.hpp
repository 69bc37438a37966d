// `tilepod run`.
#pragma once

#include <cstdint>

#include "toolchain/arguments.hpp"
#include "toolchain/installation.hpp"

namespace tilepod::cli {

struct RunOptions {
  int ranks = 0;  // 0 runs the command as given
  std::string chip;
  double timeout_seconds = 0;
  bool counts_events = false;
  std::uint64_t seed = 0;
  toolchain::Arguments command;
};

/// Returns the exit status. Throws if the program cannot be built or started.
int run_program(const toolchain::Installation& installation, const RunOptions& options);

}  // namespace tilepod::cli
