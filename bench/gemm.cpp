// gemm plain|library M N K: times and verifies an ordinary double-buffered half GEMM, or the library's.
#include "tilepod/ops/gemm.hpp"

#include "../examples/7_overlap_by_hand/block_gemm.hpp"
#include "../examples/common/gemm_data.hpp"
#include "timing.hpp"

__global__ __cube__ AICORE void gemm(GemmShape shape, __gm__ half* a, __gm__ half* b, __gm__ half* c) {
  BlockGemm blocks(shape, a, b);
  for (int64_t index = get_block_idx(); index < block_count(shape); index += get_block_num()) {
    blocks.multiply(output_block(shape, index), c);
  }
  blocks.finish();
}

int main(int argc, char** argv) try {
  if (argc != 5) return 2;
  const GemmShape shape{std::atoll(argv[2]), std::atoll(argv[3]), std::atoll(argv[4])};
  const ops::GemmProblem problem = GemmData::problem(shape.m, shape.n, shape.k);
  ops::check(aclrtSetDevice(0), "aclrtSetDevice");
  const GemmData data(problem, 0);
  const ops::DeviceArray<half> c(shape.m * shape.n);
  const ops::Gemm<half> library(problem);
  const ops::Stream stream;
  const auto run = [&] {
    if (argv[1] == std::string("library")) {
      library.launch(stream.get(), data.a.data(), data.b.data(), c.data());
    } else {
      gemm<<<24, nullptr, stream.get()>>>(shape, data.a.data(), data.b.data(), c.data());
    }
    stream.synchronize();
  };
  print_seconds("tilepod", best_seconds(3, run));
  return data.count_wrong_rows(c.data()) == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
