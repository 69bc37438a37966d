// An ordinary double-buffered half GEMM.
#include "../examples/common/block_gemm.hpp"

__global__ AICORE void gemm(GemmShape shape, __gm__ half* a, __gm__ half* b, __gm__ half* c) {
  BlockGemm blocks(shape, a, b);
  for (int64_t index = get_block_idx(); index < block_count(shape); index += get_block_num()) {
    blocks.multiply(output_block(shape, index), c);
  }
  blocks.finish();
}

void launch_gemm(GemmShape shape, uint16_t* a, uint16_t* b, uint16_t* c) {
  gemm<<<24, nullptr, nullptr>>>(shape, reinterpret_cast<half*>(a), reinterpret_cast<half*>(b),
                                 reinterpret_cast<half*>(c));
}
