#include <cstdio>
#include <numeric>
#include <tilepod/ops/device.hpp>

#if __has_include("aclrtlaunch_scale.h")  // the linter has none
#include "aclrtlaunch_scale.h"

int main() {
  aclrtSetDevice(0);
  const tilepod::ops::DeviceArray<int32_t> data(std::vector<int32_t>(8, 7));
  ACLRT_LAUNCH_KERNEL(scale)(1, nullptr, data.data(), 8);
  aclrtSynchronizeDevice();
  const std::vector<int32_t> values = data.read();
  std::printf("sum %d\n", std::accumulate(values.begin(), values.end(), 0));
}
#endif
