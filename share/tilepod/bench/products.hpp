// What the benchmarks of the GEMM and of the fused operators share.
#pragma once

#include "operands.hpp"
#include "tilepod/ops/gemm.hpp"

namespace tilepod::bench {

using Product = ops::ProductOf<Element>;

/// A size counts the bytes of the product.
inline ops::GemmProblem problem_of(const Request& request, int64_t size) {
  ops::GemmProblem problem = request.problem;
  if (problem.m == 0) problem.m = ops::larger(size / int64_t{sizeof(Product)} / problem.n, 1);
  return problem;
}

inline int64_t bytes_of_product(const ops::GemmProblem& problem) {
  return problem.m * problem.n * int64_t{sizeof(Product)};
}

inline Row product_row(const Request& request, const ops::Team& team, const ops::GemmProblem& problem,
                       const TestRun& trial) {
  const Measurement measurement = measure(request, team, trial);
  const int64_t count = problem.m * problem.n;
  const double operations = 2.0 * static_cast<double>(count) * static_cast<double>(problem.k) * team.size();
  return {trial.bytes, count, measurement, {}, operations / measurement.microseconds / 1e3};
}

}  // namespace tilepod::bench
