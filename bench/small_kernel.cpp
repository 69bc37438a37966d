// The least that a program with a PTO kernel holds.
#include <acl/acl.h>

#include <pto/pto-inst.hpp>
#include <vector>

using namespace pto;

__global__ AICORE void twice(__gm__ float* data) {
  GlobalTensor<float, Shape<1, 1, 1, 16, 64>, Stride<1, 1, 1, 64, 1>> all(data);
  Tile<TileType::Vec, float, 16, 64> tile;
  TASSIGN(tile, 0);
  TLOAD(tile, all);
  pipe_barrier(PIPE_ALL);
  TADD(tile, tile, tile);
  pipe_barrier(PIPE_ALL);
  TSTORE(all, tile);
}

int main() {
  std::vector<float> values(1024, 1);
  const size_t bytes = values.size() * sizeof(float);
  void* data = nullptr;
  aclrtSetDevice(0);
  aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(data, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
  twice<<<1, nullptr, nullptr>>>(static_cast<float*>(data));
  aclrtSynchronizeDevice();
  aclrtMemcpy(values.data(), bytes, data, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
  aclrtFree(data);
  return values.back() == 2 ? 0 : 1;
}
