// Step 10: a kernel in a library, which test_square.py launches on PyTorch's tensors.
#include <pto/pto-inst.hpp>

constexpr int kRowFloats = 256;
using Row = pto::GlobalTensor<float, pto::Shape<1, 1, 1, 1, kRowFloats>, pto::Stride<1, 1, 1, kRowFloats, 1>>;

__global__ AICORE void square(__gm__ float* out, __gm__ float* in) {
  Row source(in + get_block_idx() * kRowFloats);
  Row result(out + get_block_idx() * kRowFloats);
  pto::Tile<pto::TileType::Vec, float, 1, kRowFloats> tile;
  pto::TASSIGN(tile, 0);
  pto::TLOAD(tile, source);
  set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
  wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
  pto::TMUL(tile, tile, tile);
  set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
  wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
  pto::TSTORE(result, tile);
}

extern "C" void launch_square(uint32_t rows, void* stream, float* out, float* in) {
  square<<<rows, nullptr, stream>>>(out, in);
}
