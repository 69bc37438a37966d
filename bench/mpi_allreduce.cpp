// mpi_allreduce BYTES LAUNCHES...: the peer of `tilepod bench allreduce`, timed in the same way. tilepod has no part in
// this program.
#include <mpi.h>

#include <cstdlib>
#include <vector>

#include "timing.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  bool is_right = true;
  for (int next = 1; next + 1 < argc; next += 2) {
    const int count = std::atoi(argv[next]) / static_cast<int>(sizeof(float));
    const int launches = std::atoi(argv[next + 1]);
    const std::vector<float> ones(count, 1);
    std::vector<float> sums(count);
    const auto run = [&](int times) {
      while (times-- > 0) MPI_Allreduce(ones.data(), sums.data(), count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    };
    run(2);
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = seconds_of([&] { run(launches); }) / launches / ranks;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) print_seconds(argv[next], seconds);
    is_right = is_right && std::count(sums.begin(), sums.end(), static_cast<float>(ranks)) == count;
  }
  MPI_Finalize();
  return is_right ? 0 : 1;
}
