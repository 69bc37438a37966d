// The parent of each rank under MPI's own launchers, which say little about how a rank ended, and stop the others
// before tilepod can.
#pragma once

#include "fabric/job.hpp"
#include "toolchain/arguments.hpp"

namespace tilepod::jobs {

inline constexpr const char* kKeepRankCommand = "keep-rank";

/// The arguments with which `tilepod` keeps one rank of `command`.
toolchain::Arguments keeper_arguments(const toolchain::Arguments& command);

void tell_of_ending(const fabric::Job& job, int rank, int wait_status);

/// Runs the rank, tells the job how it ended, and returns once all ranks have.
int keep_rank(const toolchain::Arguments& arguments);

/// Replaces {rank} and {ranks} in the program's arguments. A shell's ${rank} stays, and {{rank}} gives {rank}.
toolchain::Arguments command_of_rank(toolchain::Arguments command, int rank, int ranks);

}  // namespace tilepod::jobs
