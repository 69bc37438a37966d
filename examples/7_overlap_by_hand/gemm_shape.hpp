// C = A x B with A of m x k in rows, B of k x n in columns and C of m x n in rows, cut into blocks of the output.
#pragma once

#include <tilepod/ops/parts/split.hpp>

constexpr int kBlockRows = 128;
constexpr int kBlockCols = 256;
constexpr int kPanelDepth = 256;  // of the operands in L1; k must be a multiple
constexpr int kStepDepth = 64;    // of the operands in L0

struct GemmShape {
  int64_t m;
  int64_t n;
  int64_t k;
};

struct OutputBlock {
  int64_t row;
  int64_t col;
  int rows;
  int cols;
};

OPS_HOST_AND_DEVICE inline int64_t blocks_across(GemmShape shape) { return (shape.n + kBlockCols - 1) / kBlockCols; }

OPS_HOST_AND_DEVICE inline int64_t block_count(GemmShape shape) {
  return (shape.m + kBlockRows - 1) / kBlockRows * blocks_across(shape);
}

OPS_HOST_AND_DEVICE inline OutputBlock output_block(GemmShape shape, int64_t index) {
  const int64_t row = index / blocks_across(shape) * kBlockRows;
  const int64_t col = index % blocks_across(shape) * kBlockCols;
  return {row, col, static_cast<int>(shape.m - row < kBlockRows ? shape.m - row : kBlockRows),
          static_cast<int>(shape.n - col < kBlockCols ? shape.n - col : kBlockCols)};
}
