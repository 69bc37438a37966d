// Kernels and launches in a header, for two files to include.
#pragma once

#include <pto/pto-inst.hpp>

#define LAUNCH(kernel, blocks, ...) kernel<<<blocks, nullptr, nullptr>>>(__VA_ARGS__)

template <typename T, int kFactor = 1>
__global__ AICORE void put(__gm__ int32_t* out, T value) {
  out[get_block_idx()] = static_cast<int32_t>(value * kFactor);
}

template <typename T>
void launch_from_template(int32_t* out, T value) {
  put<T, 2><<<1, nullptr, nullptr>>>(out, value);
}

inline void launch_from_header(int32_t* out) { put<<<1, nullptr, nullptr>>>(out, 11); }

void launch_from_other_file(int32_t* out);

extern "C" __global__ AICORE void defined_elsewhere(__gm__ int32_t* out);
