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

}  // namespace tilepod::jobs
