#include <kernel_operator.h>

#ifndef FACTOR
#define FACTOR 1
#endif

extern "C" __global__ __aicore__ void scale(GM_ADDR data, int32_t count) {
  AscendC::GlobalTensor<int32_t> values;
  values.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t*>(data));
  for (int32_t index = 0; index < count; ++index) values(index) *= FACTOR;
  AscendC::printf("scaled by %d\n", FACTOR);
}
