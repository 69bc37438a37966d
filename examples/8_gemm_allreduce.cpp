// Step 8, and `make demo`: the library's overlapped GEMM+AllReduce. It takes any shape, and needs no clearing.
#include <tilepod/ops/fused.hpp>

#include "common/sum_of_products.hpp"

int main(int argc, char** argv) {
  return run_with_shape(argc, argv, [](ops::Team& team, const ops::GemmProblem& problem) {
    const SumOfProducts data(team, problem);
    const ops::GemmAllReduce<half> fused(team, problem);
    auto* c = team.allocate<half>(problem.m * problem.n);

    return data.time_and_verify(c, [&] { fused.launch(data.a(), data.b(), c); });
  });
}
