// Step 6: a GEMM and then an AllReduce, on one stream. The links rest while the cube cores work, and the other way
// round.
#include <tilepod/ops/collectives.hpp>
#include <tilepod/ops/gemm.hpp>

#include "common/sum_of_products.hpp"

int main(int argc, char** argv) {
  return run_with_shape(argc, argv, [](ops::Team& team, const ops::GemmProblem& problem) {
    const SumOfProducts data(team, problem);
    const ops::Gemm<half> gemm(problem);
    auto* c = team.allocate<half>(problem.m * problem.n);

    return data.time_and_verify(c, [&] {
      gemm.launch(team.stream(), data.a(), data.b(), c);
      ops::all_reduce(team, c, c, problem.m * problem.n);
    });
  });
}
