#include "simd/matmul.hpp"

#include <cmath>
#include <cstring>
#include <optional>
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

  /// Moves B's fractals, or every other one, into a plain matrix.
  void move_b_elsewhere(Layout layout, int every) {
    const auto size = static_cast<std::int32_t>(size_of(b_.type));
    const std::int64_t terms = 32 / size;
    const MatrixView plain = plain_b_.emplace(b_.type, layout, shape_.k + terms, shape_.n, random_).view();
    b_sources_.resize(b_.storage.bytes / 512);
    for (std::int64_t term = 0, count = 0; term < shape_.k; term += terms) {
      for (std::int64_t col = 0; col < shape_.n; col += 16) {
        if (count++ % every != 0) continue;
        for (std::int64_t at = 0; at < 16 * terms; ++at)
          std::memcpy(plain.at(term + at / 16, col + at % 16), b_.view().at(term + at / 16, col + at % 16), size);
        std::memset(b_.view().at(term, col), 0xff, 512);
        const bool is_turned = layout == Layout::ND;
        b_sources_[(b_.view().at(term, col) - b_.view().data) / 512] = {
            plain.at(term, col), static_cast<std::int32_t>(is_turned ? plain.rows.stride : plain.cols.stride),
            is_turned ? size : 0};
      }
    }
  }

  void check(double tolerance) {
    const auto [m, k, n] = shape_;
    SCOPED_TRACE(testing::Message() << m << " x " << k << " x " << n << ", accumulate " << accumulate_);
    Matrix c = c_;
    Lookahead lookahead;
    matmul({a_.type, c.view(), Fractals(a_.view()), Fractals(b_.view().transposed(), b_sources_.data()), m, k, n,
            accumulate_},
           lookahead);
    for (std::int64_t row = 0; row < (m + 15) / 16 * 16; ++row) {
      for (std::int64_t col = 0; col < (n + 15) / 16 * 16; ++col) {
        if (row < m && col < n) {
          const double got = c.get(row, col), wanted = sums_[row * n + col];
          ASSERT_TRUE(got == wanted || std::abs(got - wanted) <= tolerance || (std::isnan(got) && std::isnan(wanted)))
              << "row " << row << ", column " << col << " is " << got << ", not " << wanted;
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
  std::vector<FractalSource> b_sources_;
  std::optional<Matrix> plain_b_;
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

TEST_P(MatmulOf, ReadsFractalsFromPlainRowsAndColumns) {
  for (const Layout layout : {Layout::ND, Layout::DN}) {
    for (std::int64_t n = 7; n < 150; n += 19) {
      Problem problem = whole_numbers({between(random_, 1, 20), between(random_, 1, 300), n}, Layout::ZZ, true);
      problem.move_b_elsewhere(layout, n % 2 == 0 ? 1 : 2);
      on_every_target([&] { problem.check(0); });
    }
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

/// Gives A, then B, then C the values of one function each. They get the index of the element.
template <class A, class B, class C>
void check_exactly(ElementType type, const Shape& shape, A a, B b, C c) {
  const std::int64_t in_a = shape.m * shape.k, in_b = shape.k * shape.n;
  std::int64_t drawn = 0;
  Problem problem(type, shape, Layout::ZZ, true, [&]() -> double {
    const std::int64_t at = drawn++;
    return at < in_a ? a(at) : at < in_a + in_b ? b(at - in_a) : c(at - in_a - in_b);
  });
  on_every_target([&] { problem.check(0); });
}

auto all(double value) {
  return [value](std::int64_t) { return value; };
}

auto only(std::int64_t place, double value, double others = 0) {
  return [=](std::int64_t at) { return at == place ? value : others; };
}

TEST(Matmul, KeepsSubnormals) {
  const Shape shape{20, 40, 150};
  for (const ElementType type : {ElementType::BF16, ElementType::F32}) {
    check_exactly(type, shape, only(799, 0x1p-130), all(0x1p100), all(0));
    check_exactly(type, shape, all(0x1p100), only(5999, -0x1p-133), all(0));
    check_exactly(type, shape, all(0x1p-70), all(0x1p-70), all(0));
    check_exactly(type, shape, all(0x1p-30), only(140, 0x1p-110), all(0));
    check_exactly(type, shape, all(1), all(0), all(0x1p-140));
    check_exactly(type, shape, all(1), all(0), only(333, -0x1.fffffcp-127));
    check_exactly(type, shape, only(0, 0x1p-60), all(0x1p-60), all(-0x1.0001p-120));
  }
  check_exactly(ElementType::F16, shape, all(0x1p-24), all(0x1p-24), all(0));
}

TEST(Matmul, KeepsNanAndInfinityToTheirRowsAndColumns) {
  for (const ElementType type : {ElementType::F16, ElementType::BF16, ElementType::F32}) {
    for (const double odd : {std::nan(""), HUGE_VAL, -HUGE_VAL}) {
      check_exactly(type, {20, 39, 70}, only(77, odd, 1), only(38 * 70, 0, 2), all(1));
      check_exactly(type, {20, 39, 70}, all(1), only(100, odd, 2), only(30, -odd));
    }
  }
}

TEST(Matmul, Int8StaysExactBeyondTheRangeOfFloat) {
  for (const double a : {127, -128}) {
    for (const double b : {127, -128}) check_exactly(ElementType::I8, {2, 4095, 2}, all(a), all(b), all(1));
  }
}

TEST(Matmul, RefusesOtherTypes) {
  Problem problem(ElementType::I16, {1, 1, 1}, Layout::ZZ, false, [] { return 1; });
  EXPECT_THROW(problem.check(0), std::invalid_argument);
}

}  // namespace
}  // namespace tilepod::simd::test
