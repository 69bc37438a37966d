// Every rank multiplies its own A and B, and all end up with the sum of the products. Cube cores hand finished blocks
// to vector cores, which add each into the rank that owns it while the next are still being multiplied. The owner
// then sends the sum to everyone.
#pragma once

#include "../common/gemm_shape.hpp"
#include "../common/windows.hpp"

constexpr int kCubeBlocks = 24;
constexpr int kVectorBlocks = 24;
constexpr int kSignalPitch = 16;  // words: a cache line for each signal

/// Device addresses. `sum` and the signals start at zero.
struct GemmAllReduce {
  GemmShape shape;
  uint16_t* a;
  uint16_t* b;
  uint16_t* product;
  int32_t* multiplied;  // for each block, 1 once it is in `product`
  Windows* windows;
  // In the window:
  uint16_t* sum;
  int32_t* added;      // for each block that this rank owns, the ranks that have added theirs
  int32_t* delivered;  // the blocks of `sum` that are complete
};

void launch_multiply(const GemmAllReduce& work, void* stream);
void launch_reduce(const GemmAllReduce& work, void* stream);
