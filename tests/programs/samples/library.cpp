// A kernel library, for a program that was not linked with tilepod.
#include <acl/acl.h>

__global__ __aicore__ void store_index(__gm__ int32_t* word, int index) {
  word[index] = static_cast<int32_t>(get_block_idx());  // @store
}

extern "C" int call(int blocks, int index) {
  void* word = nullptr;
  aclrtSetDevice(0);
  aclrtMalloc(&word, sizeof(int32_t), ACL_MEM_MALLOC_HUGE_FIRST);
  store_index<<<blocks>>>(static_cast<int32_t*>(word), index);
  return aclrtSynchronizeDevice();
}
