// The second file of launches.cpp. Its `local` must not be taken for that file's.
#include "launches.hpp"

static __global__ AICORE void local(__gm__ int32_t* out) { *out += 100; }

extern "C" __global__ AICORE void defined_elsewhere(__gm__ int32_t* out) { *out = 77; }

void launch_from_other_file(int32_t* out) {
  launch_from_header(out);
  local<<<1, nullptr, nullptr>>>(out);
}
