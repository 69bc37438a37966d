#include "simd/matmul.hpp"

#include <cmath>
#include <cstring>
#include <thread>

#include "reference.hpp"
#include "support.hpp"

namespace tilepod::simd::test {
namespace {

struct Shape {
  std::int64_t m;
  std::int64_t k;
  std::int64_t n;
};

/// A matrix in a tile that is larger than it needs. Everything around it is all ones: NaN, or -1.
struct Matrix {
  Matrix(ElementType element, Layout layout, std::int64_t rows, std::int64_t cols, Random& random)
      : type(element),
        storage(storage_of(layout, rows + 16, cols + 16, size_of(element))),
        buffer(storage.bytes, random) {
    std::memset(buffer.data(), 0xff, storage.bytes);
  }

  MatrixView view() { return storage.in(buffer); }
  void set(std::int64_t row, std::int64_t col, double value) {
    write_bits(type, view().at(row, col), bits_of(type, value));
  }
  double get(std::int64_t row, std::int64_t col) { return value_of(type, read_bits(type, view().at(row, col))); }

  /// Returns the values as they were stored, row by row.
  template <class Draw>
  std::vector<double> fill(std::int64_t rows, std::int64_t cols, const Draw& draw) {
    std::vector<double> values;
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::int64_t col = 0; col < cols; ++col) {
        set(row, col, draw());
        values.push_back(get(row, col));
      }
    }
    return values;
  }

  ElementType type;
  Storage storage;
  Buffer buffer;
};

/// A product of drawn values, and its result in double.
class Problem {
 public:
  template <class Draw>
  Problem(ElementType input, Shape shape, Layout a_layout, bool accumulate, const Draw& draw)
      : shape_(shape),
        accumulate_(accumulate),
        a_(input, a_layout, shape.m, shape.k, random_),
        b_(input, Layout::ZN, shape.k, shape.n, random_),
        c_(is_float(input) ? ElementType::F32 : ElementType::I32, Layout::Acc, shape.m, shape.n, random_) {
    const auto [m, k, n] = shape;
    const std::vector<double> a = a_.fill(m, k, draw);
    const std::vector<double> b = b_.fill(k, n, draw);
    sums_ = accumulate ? c_.fill(m, n, draw) : std::vector<double>(m * n);
    for (std::int64_t row = 0; row < m; ++row) {
      for (std::int64_t term = 0; term < k; ++term) {
        for (std::int64_t col = 0; col < n; ++col) sums_[row * n + col] += a[row * k + term] * b[term * n + col];
      }
    }
  }

  void check(double tolerance) {
    const auto [m, k, n] = shape_;
    SCOPED_TRACE(testing::Message() << m << " x " << k << " x " << n << ", accumulate " << accumulate_);
    Matrix c = c_;
    matmul({a_.type, c.view(), a_.view(), b_.view(), m, k, n, accumulate_});
    for (std::int64_t row = 0; row < (m + 15) / 16 * 16; ++row) {
      for (std::int64_t col = 0; col < (n + 15) / 16 * 16; ++col) {
        if (row < m && col < n) {
          ASSERT_NEAR(c.get(row, col), sums_[row * n + col], tolerance) << "row " << row << ", column " << col;
        }
        std::memcpy(c.view().at(row, col), c_.view().at(row, col), 4);
      }
    }
    EXPECT_TRUE(c.buffer.equals(c_.buffer)) << "outside the fractals of the result";
  }

 private:
  Random random_{1};
  Shape shape_;
  bool accumulate_;
  Matrix a_;
  Matrix b_;
  Matrix c_;
  std::vector<double> sums_;
};

class MatmulOf : public testing::TestWithParam<ElementType> {
 protected:
  /// Sums of small whole numbers are exact in any order.
  Problem whole_numbers(Shape shape, Layout a_layout, bool accumulate) {
    const std::int64_t limit = is_float(GetParam()) ? 32 : 128;
    return {GetParam(), shape, a_layout, accumulate, [&] { return between(random_, -limit, limit - 1); }};
  }

  void check_exactly(Shape shape) {
    for (const bool accumulate : {false, true}) {
      Problem problem = whole_numbers(shape, random_() % 2 == 0 ? Layout::NZ : Layout::ZZ, accumulate);
      on_every_target([&] { problem.check(0); });
    }
  }

  Random random_{2};
};

TEST_P(MatmulOf, TheUsualTileInBothLayoutsOfA) {
  for (const Layout layout : {Layout::NZ, Layout::ZZ}) {
    Problem problem = whole_numbers({128, 64, 256}, layout, true);
    on_every_target([&] { problem.check(0); });
  }
}

TEST_P(MatmulOf, RaggedShapes) {
  for (std::int64_t n = 1; n < 120; n += 5) check_exactly({between(random_, 1, 40), between(random_, 1, 140), n});
}

TEST_P(MatmulOf, ExtremeShapes) {
  for (const Shape shape : {Shape{1, 1, 1}, {4095, 3, 2}, {2, 4095, 3}, {3, 2, 4095}, {270, 70, 20}}) {
    check_exactly(shape);
  }
}

TEST_P(MatmulOf, ThreadsDoNotDisturbEachOther) {
  Problem first = whole_numbers({64, 512, 64}, Layout::NZ, true);
  Problem second = whole_numbers({64, 512, 64}, Layout::ZZ, false);
  const auto repeat = [](Problem* problem) {
    for (int i = 0; i < 30 && !HasFailure(); ++i) problem->check(0);
  };
  on_every_target([&] {
    const std::jthread other(repeat, &first);
    repeat(&second);
  });
}

INSTANTIATE_TEST_SUITE_P(Simd, MatmulOf,
                         testing::Values(ElementType::F16, ElementType::BF16, ElementType::F32, ElementType::I8),
                         name_of_parameter);

TEST(Matmul, KeepsThePrecisionOfFloat) {
  Random random(3);
  const auto fraction = [&] { return std::uniform_real_distribution<double>(-1, 1)(random); };
  for (const ElementType type : {ElementType::F16, ElementType::BF16, ElementType::F32}) {
    Problem problem(type, {32, 100, 64}, Layout::ZZ, true, fraction);
    on_every_target([&] { problem.check(1e-5); });
  }
}

TEST(Matmul, Int8StaysExactBeyondTheRangeOfFloat) {
  Problem problem(ElementType::I8, {2, 4095, 2}, Layout::ZZ, true, [] { return 127; });
  on_every_target([&] { problem.check(0); });
}

TEST(Matmul, RefusesOtherTypes) {
  Problem problem(ElementType::I16, {1, 1, 1}, Layout::ZZ, false, [] { return 1; });
  EXPECT_THROW(problem.check(0), std::invalid_argument);
}

}  // namespace
}  // namespace tilepod::simd::test
