// Starts the ranks of an MPICH program on this host. MPICH's own launcher would listen on every address.
#pragma once

#include "toolchain/arguments.hpp"

namespace tilepod::jobs {

inline constexpr const char* kLaunchCommand = "mpiexec";

/// Takes the arguments of mpiexec, and returns its status. Whatever is more than `-n N PROGRAM [ARGS]` on this host is
/// left to MPICH's launcher. Under `tilepod run -n` it only tells the job how each rank ends.
int launch_ranks(const toolchain::Arguments& arguments);

}  // namespace tilepod::jobs
