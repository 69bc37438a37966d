// The peer of the signal's round trip. tilepod has no part in this program.
#include <mpi.h>

#include "timing.hpp"

int main(int argc, char** argv) {
  constexpr int kRoundTrips = 100'000;
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const auto run = [rank] {
    for (int trip = 0, word = 0; trip < kRoundTrips; ++trip) {
      if (rank == 0) MPI_Send(&word, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
      MPI_Recv(&word, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      if (rank == 1) MPI_Send(&word, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }
  };
  const double seconds = best_seconds(3, run);
  if (rank == 0) print_seconds("mpi", seconds / kRoundTrips);
  MPI_Finalize();
}
