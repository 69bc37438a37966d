// What the last steps share: every rank multiplies its own A and B, and all end up with the sum of the products.
#pragma once

#include <algorithm>
#include <cinttypes>
#include <tilepod/ops/mpi_world.hpp>

#include "gemm_data.hpp"

class SumOfProducts {
 public:
  SumOfProducts(const ops::Team& team, const ops::GemmProblem& problem)
      : team_(team), problem_(problem), data_(problem, team.rank()) {
    MPI_Allreduce(MPI_IN_PLACE, data_.expected.data(), problem.m, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  }

  half* a() const { return data_.a.data(); }
  half* b() const { return data_.b.data(); }

  /// Returns the program's status.
  template <typename Launch>
  int time_and_verify(const half* sum, Launch launch) const {
    team_.barrier();
    const double start = MPI_Wtime();
    launch();
    ops::check(aclrtSynchronizeDevice(), "aclrtSynchronizeDevice");
    MPI_Barrier(MPI_COMM_WORLD);
    const double seconds = MPI_Wtime() - start;

    int64_t wrong_rows = data_.count_wrong_rows(sum);
    MPI_Allreduce(MPI_IN_PLACE, &wrong_rows, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    if (team_.rank() == 0) {
      const auto [m, n, k] = std::tie(problem_.m, problem_.n, problem_.k);
      std::printf("GEMM+AllReduce %" PRId64 "x%" PRId64 "x%" PRId64 " on %d ranks\n", m, n, k, team_.size());
      std::printf("%s: %" PRId64 " wrong rows\n", wrong_rows == 0 ? "verified" : "FAILED", wrong_rows);
      std::printf("%.6f s, %.1f GFLOPS\n", seconds, 2e-9 * m * n * k * team_.size() / seconds);
    }
    return wrong_rows == 0 ? 0 : 1;
  }

 private:
  const ops::Team& team_;
  ops::GemmProblem problem_;
  GemmData data_;
};

/// A whole main, which takes the shape from its one argument.
template <typename Body>
int run_with_shape(int argc, char** argv, Body body) noexcept {
  return ops::run_in_world(argc, argv, [&](ops::Team& team) {
    // Half holds whole numbers exactly up to 2048, which sums of this many products stay far below.
    const int64_t most_k = (1 << 18) / team.size();
    int64_t m = 5416;
    int64_t n = 1408;
    int64_t k = 6144;
    char extra = 0;
    const bool is_read = argc == 1 || (argc == 2 && std::sscanf(argv[1], "%9" SCNd64 "x%9" SCNd64 "x%9" SCNd64 "%c", &m,
                                                                &n, &k, &extra) == 3);
    if (is_read && std::min({m, n, k}) > 0 && k <= most_k) return body(team, GemmData::problem(m, n, k));
    if (team.rank() == 0) std::fprintf(stderr, "usage: %s [MxNxK], with K up to %" PRId64 "\n", argv[0], most_k);
    return 2;
  });
}
