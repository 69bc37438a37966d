// Operands of -1, 0 and 1, whose products are exact in half, and an exact check that costs far less than a GEMM:
// for a random vector x, C x must equal A (B x) (Freivalds, 1977).
#pragma once

#include <numeric>
#include <pto/pto-inst.hpp>
#include <random>
#include <tilepod/ops/device.hpp>
#include <tilepod/ops/gemm/config.hpp>

namespace ops = tilepod::ops;

/// Fills `rows` x `cols` halves on the device, and shows `visit(row, values)` each row as integers.
template <typename Visit>
void fill_operand(half* device, int64_t rows, int64_t cols, std::mt19937_64& random, Visit visit) {
  const half halves[] = {half(-1), half(0), half(1)};
  std::vector<int8_t> values(cols);
  std::vector<half> encoded(cols);
  for (int64_t row = 0; row < rows; ++row) {
    uint64_t bits = 0;
    for (int64_t col = 0; col < cols; ++col, bits >>= 2) {
      if (col % 32 == 0) bits = random();
      values[col] = static_cast<int8_t>((bits & 1) - (bits >> 1 & 1));
      encoded[col] = halves[values[col] + 1];
    }
    ops::upload(device + row * cols, encoded);
    visit(row, values);
  }
}

class GemmData {
 public:
  static ops::GemmProblem problem(int64_t m, int64_t n, int64_t k) {
    return {m, n, k, ops::MatrixLayout::RowMajor, ops::MatrixLayout::ColumnMajor};
  }

  /// Different seeds give different operands, and the same x.
  GemmData(const ops::GemmProblem& shape, uint64_t seed)
      : a(shape.m * shape.k), b(shape.n * shape.k), expected(shape.m), shape_(shape), x_(shape.n) {
    std::mt19937_64 random(0);
    for (int64_t& weight : x_) weight = 1 + static_cast<int64_t>(random() % 65536);
    random.seed(seed + 1);
    std::vector<int64_t> bx(shape.k);
    fill_operand(b.data(), shape.n, shape.k, random, [&](int64_t col, const std::vector<int8_t>& values) {
      for (int64_t depth = 0; depth < shape.k; ++depth) bx[depth] += values[depth] * x_[col];
    });
    fill_operand(a.data(), shape.m, shape.k, random, [&](int64_t row, const std::vector<int8_t>& values) {
      expected[row] = std::inner_product(values.begin(), values.end(), bx.begin(), int64_t{0});
    });
  }

  int64_t count_wrong_rows(const half* c) const {
    int64_t wrong = 0;
    for (int64_t row = 0; row < shape_.m; ++row) {
      const std::vector<half> values = ops::download(c + row * shape_.n, shape_.n);
      double weighted = 0;
      for (int64_t col = 0; col < shape_.n; ++col) weighted += double{static_cast<float>(values[col])} * x_[col];
      wrong += weighted == static_cast<double>(expected[row]) ? 0 : 1;
    }
    return wrong;
  }

  ops::DeviceArray<half> a;
  ops::DeviceArray<half> b;
  std::vector<int64_t> expected;  // A (B x)

 private:
  ops::GemmProblem shape_;
  std::vector<int64_t> x_;
};
