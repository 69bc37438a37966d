// Step 7: the overlap, written out. See work.hpp for the plan, and multiply.cpp and reduce.cpp for its two halves.
#include "../common/sum_of_products.hpp"
#include "work.hpp"

int main(int argc, char** argv) {
  return run_with_shape(argc, argv, [](ops::Team& team, const ops::GemmProblem& problem) {
    if (problem.n % 16 != 0 || problem.k % kPanelDepth != 0) {
      throw ops::Error("N must be a multiple of 16, and K of " + std::to_string(kPanelDepth));
    }
    const SumOfProducts data(team, problem);
    const GemmShape shape{problem.m, problem.n, problem.k};
    const ops::DeviceArray<half> product(shape.m * shape.n);
    const ops::DeviceArray<int32_t> multiplied(std::vector<int32_t>(block_count(shape) * kSignalPitch));
    const Work work{shape,
                    data.a(),
                    data.b(),
                    product.data(),
                    multiplied.data(),
                    team.peers(),
                    team.allocate<half>(product.size()),
                    team.allocate_signals(multiplied.size()),
                    team.allocate_signals(1)};
    ops::clear(work.sum, product.size());
    const ops::Stream second_stream;

    return data.time_and_verify(work.sum, [&] {
      launch_multiply(work, team.stream());
      launch_reduce(work, second_stream.get());
    });
  });
}
