// Starts the ranks of an MPICH program on this host. MPICH's own launcher would listen on every address.
#pragma once

#include "toolchain/arguments.hpp"
#include "toolchain/installation.hpp"

namespace tilepod::jobs {

inline constexpr const char* kLaunchCommand = "mpiexec";

/// Open MPI's command, up to the count of ranks. On one host it is held to the loopback address.
toolchain::Arguments open_mpi_launcher(const toolchain::Installation& installation, bool spans_hosts);

/// Takes the arguments of mpiexec, and returns its status. Whatever is more than `-n N PROGRAM [ARGS]` on this host is
/// left to the launcher of the program's MPI. Under `tilepod run -n` it only tells the job how each rank ends.
int launch_ranks(const toolchain::Installation& installation, const toolchain::Arguments& arguments);

}  // namespace tilepod::jobs
