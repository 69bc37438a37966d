// two_stores STEP COPIES: two blocks store to one place at once, values that are STEP apart, and then compute.
#include <acl/acl.h>

#include <cstdlib>

struct Pair {
  int32_t first;
  int32_t second;
};

__global__ __aicore__ void store(__gm__ Pair* pairs, int step, bool copies) {
  if (copies) {
    pairs[2] = pairs[get_block_idx()];
  } else {
    pairs[2].first = static_cast<int32_t>(get_block_idx()) * step;
  }
  for (volatile int turn = 0; turn < 3'000'000;) turn = turn + 1;
}

int main(int /*argc*/, char** argv) {
  const int step = std::atoi(argv[1]);
  const Pair start[3] = {{0, 0}, {0, step}, {0, 0}};
  void* pairs = nullptr;
  aclrtSetDevice(0);
  aclrtMalloc(&pairs, sizeof start, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(pairs, sizeof start, start, sizeof start, ACL_MEMCPY_HOST_TO_DEVICE);
  store<<<2>>>(static_cast<Pair*>(pairs), step, std::atoi(argv[2]) != 0);
  return aclrtSynchronizeDevice();
}
