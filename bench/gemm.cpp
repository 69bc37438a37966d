// gemm plain|half|bf16|int8 M N K: times and verifies an ordinary double-buffered half GEMM, or the library's in a
// type.
#include "tilepod/ops/gemm.hpp"

#include "../examples/7_overlap_by_hand/block_gemm.hpp"
#include "random_product.hpp"

namespace ops = tilepod::ops;

__global__ __cube__ AICORE void gemm(GemmShape shape, __gm__ half* a, __gm__ half* b, __gm__ half* c) {
  BlockGemm blocks(shape, a, b);
  for (int64_t index = get_block_idx(); index < block_count(shape); index += get_block_num()) {
    blocks.multiply(output_block(shape, index), c);
  }
  blocks.finish();
}

bool time_plain(const GemmShape& shape) {
  const RandomProduct<half, half> data(shape.m, shape.n, shape.k);
  return data.time(true, kGemmTries,
                   [&] { gemm<<<24, nullptr, nullptr>>>(shape, data.a.data(), data.b.data(), data.c.data()); });
}

template <typename In>
bool time_library(const GemmShape& shape) {
  const RandomProduct<In, ops::ProductOf<In>> data(shape.m, shape.n, shape.k);
  const auto time = [&](ops::MatrixLayout layout_b) {
    const ops::Gemm<In> library({shape.m, shape.n, shape.k, ops::MatrixLayout::RowMajor, layout_b});
    return data.time(layout_b == ops::MatrixLayout::ColumnMajor, kGemmTries,
                     [&] { library.launch(nullptr, data.a.data(), data.b.data(), data.c.data()); });
  };
  return time(ops::MatrixLayout::RowMajor) && time(ops::MatrixLayout::ColumnMajor);
}

int main(int argc, char** argv) try {
  if (argc != 5) return 2;
  const std::string kernel = argv[1];
  ops::check(aclrtSetDevice(0), "aclrtSetDevice");
  const auto time = kernel == "plain"  ? time_plain
                    : kernel == "half" ? time_library<half>
                    : kernel == "bf16" ? time_library<bfloat16_t>
                                       : time_library<int8_t>;
  return time({std::atoll(argv[2]), std::atoll(argv[3]), std::atoll(argv[4])}) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
