// The kernel that from_python.py launches, and the same loop in C++.
#include <acl/acl.h>

#include <pto/pto-inst.hpp>

__global__ AICORE void copy_row(__gm__ float* out, __gm__ float* in) {
  using Row = pto::GlobalTensor<float, pto::Shape<1, 1, 1, 1, 64>, pto::Stride<1, 1, 1, 64, 1>>;
  pto::Tile<pto::TileType::Vec, float, 1, 64> tile;
  pto::TASSIGN(tile, 0);
  pto::TLOAD(tile, Row(in));
  pipe_barrier(PIPE_ALL);
  pto::TSTORE(Row(out), tile);
}

extern "C" void launch(void* stream, float* out, float* in) { copy_row<<<1, nullptr, stream>>>(out, in); }

extern "C" void launch_and_synchronize(int count, void* stream, float* out, float* in) {
  for (int index = 0; index < count; ++index) {
    launch(stream, out, in);
    aclrtSynchronizeDevice();
  }
}
