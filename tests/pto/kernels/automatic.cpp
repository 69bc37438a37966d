// Kernels with neither addresses nor flags.
#include "kernel.hpp"

/// With mode 1 all blocks store to the same rows.
KERNEL(__vector__, softmax, 4) {
  Vec<float, 16, 64> rows;
  Vec<float, 16, 64> scratch;
  Tile<TileType::Vec, float, 16, 1, BLayout::ColMajor> column;
  for (int part = 0; part < 3; ++part) {
    TLOAD(rows, MatrixOf<decltype(rows)>(arrays.as<float>(0) + (get_block_idx() * 3 + part) * 1024));
    TROWMAX(column, rows, scratch);
    TROWEXPANDSUB(rows, rows, column);
    TEXP(rows, rows);
    TROWSUM(column, rows, scratch);
    TROWEXPANDDIV(rows, rows, column);
    float* const out = arrays.as<float>(1) + ((arrays.mode == 0 ? get_block_idx() : 0) * 3 + part) * 1024;
    TSTORE(MatrixOf<decltype(rows)>(out), rows);  // @blocks_collide
  }
}

KERNEL(__cube__, product, 1) {
  Mat<half, 32, 32> a;
  Mat<half, 32, 32> b;
  TileLeft<half, 32, 32> left;
  TileRight<half, 32, 32> right;
  TileAcc<float, 32, 32> sums;
  for (int k = 0; k < 128; k += 32) {
    TLOAD(a, Matrix<half, 32, 32, 128>(arrays.as<half>(0) + k));
    TLOAD(b, Matrix<half, 32, 32>(arrays.as<half>(1) + k * 32));
    TMOV(left, a);
    TMOV(right, b);
    k == 0 ? TMATMUL(sums, left, right) : TMATMUL_ACC(sums, sums, left, right);
  }
  TSTORE(MatrixOf<decltype(sums)>(arrays.as<float>(2)), sums);
}

/// Three tiles of 80 KiB, of which UB holds two. Mode 1 uses all in one instruction, and mode 2 by turns.
KERNEL(__vector__, crowded, 1) {
  using Large = Vec<float, 80, 256>;
  const MatrixOf<Large> data(arrays.as<float>(0));
  Large first;
  Large second;
  Large third;
  TLOAD(first, data);
  TADD(second, first, first);
  TADD(third, second, second);
  if (arrays.mode == 1) TADD(third, second, first);
  if (arrays.mode == 2) TADD(third, third, first);
  if (arrays.mode == 2) TADD(first, first, second);
  if (arrays.mode == 2) TADD(third, third, second);
  TSTORE(data, third);
}
