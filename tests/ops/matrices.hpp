// The plain reference of a matrix product, and its operands in each layout.
#pragma once

#include "support.hpp"
#include "tilepod/ops/gemm/config.hpp"

struct Matrix {
  Matrix(int64_t rows, int64_t cols) : rows(rows), cols(cols), values(rows * cols) {}
  Matrix(int64_t rows, int64_t cols, uint32_t seed, int bound = 2)
      : rows(rows), cols(cols), values(small_integers(rows * cols, seed, bound)) {}

  std::vector<float> rows_in(ops::Range range) const {
    return {values.begin() + range.first * cols, values.begin() + range.end() * cols};
  }

  void add_product(const Matrix& a, const Matrix& b) {
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t depth = 0; depth < a.cols; ++depth) {
        const float factor = a.values[row * a.cols + depth];
        for (int64_t col = 0; col < cols; ++col) values[row * cols + col] += factor * b.values[depth * cols + col];
      }
    }
  }

  template <typename T>
  std::vector<T> stored_as(ops::MatrixLayout layout = ops::MatrixLayout::RowMajor) const {
    std::vector<float> stored(ops::stored_elements<T>(layout, rows, cols));
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t col = 0; col < cols; ++col) {
        stored[ops::stored_index<T>(layout, rows, cols, row, col)] = values[row * cols + col];
      }
    }
    return converted<T>(stored);
  }

  int64_t rows;
  int64_t cols;
  std::vector<float> values;
};
