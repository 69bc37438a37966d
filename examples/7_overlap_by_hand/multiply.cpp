// The cube cores' half.
#include "block_gemm.hpp"
#include "work.hpp"

using namespace pto::comm;

__global__ AICORE void multiply(GemmShape shape, __gm__ half* a, __gm__ half* b, __gm__ half* product,
                                __gm__ int32_t* multiplied) {
  BlockGemm gemm(shape, a, b);
  for (int64_t index = get_block_idx(); index < block_count(shape); index += get_block_num()) {
    gemm.multiply(output_block(shape, index), product);
    pipe_barrier(PIPE_ALL);  // or the signal could overtake the store
    dsb(DSB_DDR);
    Signal signal(multiplied + index * kSignalPitch);
    TNOTIFY(signal, 1, NotifyOp::Set);
  }
  gemm.finish();
}

void launch_multiply(const Work& work, void* stream) {
  multiply<<<kCubeBlocks, nullptr, stream>>>(work.shape, work.a, work.b, work.product, work.multiplied);
}
