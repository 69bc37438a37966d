// `tilepod check`.
#pragma once

#include "cli/run_command.hpp"

namespace tilepod::cli {

struct CheckOptions {
  RunOptions run;
  int schedules = 1;
  std::string json;
  std::vector<std::string> suppressions;
};

/// Returns the exit status. Throws as `run_program` does, and for a file that cannot be read or written.
int check_program(const toolchain::Installation& installation, const CheckOptions& options);

}  // namespace tilepod::cli
