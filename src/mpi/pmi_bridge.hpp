// Lets MPICH start under Open MPI's launcher, which is the plain `mpirun` of a Debian that has both.
#pragma once

namespace tilepod::mpi {

/// Call before MPICH initialises. Under any other launcher it does nothing. Throws std::runtime_error.
void bridge_to_open_mpi_launcher();

/// What MPICH tells its launcher as it finalises. False if it has none.
bool sign_off_from_launcher();

}  // namespace tilepod::mpi
