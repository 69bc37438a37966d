// Cube cores hand finished blocks to vector cores, which add each into the rank that owns it while the next are still
// being multiplied. The owner then sends the sum to everyone.
#pragma once

#include <pto/pto-inst.hpp>
#include <tilepod/ops/parts/peers.hpp>

#include "gemm_shape.hpp"

constexpr int kCubeBlocks = 24;
constexpr int kVectorBlocks = 24;
constexpr int kSignalPitch = 16;  // words: a cache line for each signal

/// Device addresses. `sum` and the signals start at zero.
struct Work {
  GemmShape shape;
  half* a;
  half* b;
  half* product;
  int32_t* multiplied;  // for each block, 1 once it is in `product`
  tilepod::ops::Peers peers;
  // In the window:
  half* sum;
  int32_t* added;      // for each block that this rank owns, the ranks that have added theirs
  int32_t* delivered;  // the blocks of `sum` that are complete
};

void launch_multiply(const Work& work, void* stream);
void launch_reduce(const Work& work, void* stream);
