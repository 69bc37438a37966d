// The kernels that launching.py starts.
#include <pto/pto-inst.hpp>

namespace {

constexpr int kRowFloats = 64;
using Row = pto::GlobalTensor<float, pto::Shape<1, 1, 1, 1, kRowFloats>, pto::Stride<1, 1, 1, kRowFloats, 1>>;

__global__ AICORE void copy_rows(__gm__ float* out, __gm__ float* in, int64_t pitch, bool waits) {
  Row source(in + get_block_idx() * pitch);
  Row result(out + get_block_idx() * pitch);
  pto::Tile<pto::TileType::Vec, float, 1, kRowFloats> tile;
  pto::TASSIGN(tile, 0);
  pto::TLOAD(tile, source);  // @load
  if (waits) {
    set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0);
    wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0);
  }
  pto::TSTORE(result, tile);  // @store
}

__global__ AICORE void wait_for(__gm__ int32_t* word) {
  pto::comm::Signal signal(word);
  pto::comm::TWAIT(signal, 1, pto::comm::WaitCmp::GE);  // @wait
}

__global__ AICORE void notify(__gm__ int32_t* word) {
  pto::comm::Signal signal(word);
  pto::comm::TNOTIFY(signal, 1, pto::comm::NotifyOp::AtomicAdd);
}

__global__ AICORE void poke(__gm__ int32_t* word) { *word = 1; }  // @poke

}  // namespace

extern "C" {
void launch_copy_rows(int rows, void* stream, float* out, float* in, int pitch, int waits) {
  copy_rows<<<rows, nullptr, stream>>>(out, in, pitch, waits != 0);
}
void launch_wait_for(int blocks, void* stream, int32_t* word) { wait_for<<<blocks, nullptr, stream>>>(word); }
void launch_notify(int blocks, void* stream, int32_t* word) { notify<<<blocks, nullptr, stream>>>(word); }
void launch_poke(int blocks, void* stream, int32_t* word) { poke<<<blocks, nullptr, stream>>>(word); }
}
