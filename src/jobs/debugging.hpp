// gdb on one rank of a job.
#pragma once

#include <sys/types.h>

#include <optional>

#include "toolchain/arguments.hpp"

namespace tilepod::jobs {

struct Debugging {
  std::optional<int> rank;
  toolchain::Arguments breakpoints;  // if there are any, gdb comes before the rank's first kernel
  std::optional<int> block;
  toolchain::Arguments commands;  // for the first stop

  /// Throws UsageError.
  void check(int ranks) const;
  toolchain::Arguments build_flags() const;
  /// Returns when gdb has ended.
  void attach_to(pid_t process) const;
};

}  // namespace tilepod::jobs
