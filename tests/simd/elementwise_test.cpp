#include "simd/elementwise.hpp"

#include <cmath>
#include <cstring>
#include <functional>

#include "reference_operations.hpp"
#include "support.hpp"

namespace tilepod::simd::test {
namespace {

using enum BinaryOp;

std::vector<BinaryOp> operations_on(ElementType type) {
  if (is_float(type)) return {Add, Sub, Mul, Div, Max, Min, Rem, Fmod, Pow, SubRelu, LeakyRelu};
  return {Add, Sub, Mul, Div, Max, Min, Rem, Fmod, Pow, And, Or, Xor, Shl, Shr};
}

/// An input, but for its address.
struct Walk {
  std::ptrdiff_t pitch;
  bool one_per_row = false;
};

struct Operand {
  Buffer buffer;
  Walk walk;

  std::byte* at(ElementType type, std::size_t row, std::size_t col) {
    return buffer.data() + row * walk.pitch + (walk.one_per_row ? 0 : col * size_of(type));
  }
  Exact value(ElementType type, std::size_t row, std::size_t col) {
    return value_of(type, read_bits(type, at(type, row, col)));
  }
  Input input() { return {buffer.data(), walk.pitch, walk.one_per_row}; }
};

enum class Alias : std::uint8_t { None, A, B };

/// `compute` must give each element of the extent its expected value, on every target, and change nothing else.
void check_results(ElementType type, Extent extent, const Operand& before, int tolerance,
                   const std::function<Exact(std::size_t, std::size_t)>& expected_at,
                   const std::function<void(Operand&)>& compute) {
  std::vector<Exact> expected;
  for (std::size_t i = 0; i < extent.rows * extent.cols; ++i) {
    expected.push_back(expected_at(i / extent.cols, i % extent.cols));
  }
  on_every_target([&] {
    Operand dst = before;
    Operand untouched = before;
    compute(dst);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const std::uint64_t bits = read_bits(type, dst.at(type, i / extent.cols, i % extent.cols));
      ASSERT_TRUE(is_close(type, bits, expected[i], tolerance))
          << "element " << i << " is " << value_of(type, bits) << ", not " << expected[i];
      write_bits(type, untouched.at(type, i / extent.cols, i % extent.cols), bits);
    }
    EXPECT_TRUE(dst.buffer.equals(untouched.buffer));
  });
}

void check(const std::vector<BinaryOp>& operations, ElementType type, Extent extent, Operand before, Operand a,
           Operand b, Alias alias = Alias::None) {
  if (alias != Alias::None) before = alias == Alias::A ? a : b;
  for (const BinaryOp op : operations) {
    SCOPED_TRACE(testing::Message() << "op " << static_cast<int>(op) << ", " << extent.rows << " x " << extent.cols);
    check_results(
        type, extent, before, tolerance_of(op, type),
        [&](std::size_t row, std::size_t col) {
          return result_of(op, type, a.value(type, row, col), b.value(type, row, col));
        },
        [&](Operand& dst) {
          binary(op, type, extent, {dst.buffer.data(), dst.walk.pitch}, (alias == Alias::A ? dst : a).input(),
                 (alias == Alias::B ? dst : b).input());
        });
  }
}

class ElementwiseOf : public testing::TestWithParam<ElementType> {
 protected:
  static std::ptrdiff_t bytes(std::size_t elements) { return elements * size_of(GetParam()); }

  Operand operand(Extent extent, Walk walk) {
    return {Buffer(extent.rows * walk.pitch + bytes(extent.cols), random_), walk};
  }

 private:
  Random random_{1};
};

TEST_P(ElementwiseOf, AnyShapePitchAndRepetition) {
  const std::vector operations = {Sub, Mul, Div};  // whole lanes, widened lanes and single elements
  for (const std::size_t cols : {0, 1, 5, 16, 31, 64, 131}) {
    const Extent extent{cols == 5 ? 35U : 2U, cols};
    const Walk dense{bytes(cols)};
    const Walk padded{bytes(cols + 3)};
    const Walk walks[] = {dense, padded, {0}, {0, true}, {bytes(1), true}, {bytes(cols), true}};
    for (const Walk dst : {dense, padded}) {
      for (const Walk other : walks) {
        for (const Walk walk : walks) {
          check(operations, GetParam(), extent, operand(extent, dst), operand(extent, walk), operand(extent, other));
        }
        check(operations, GetParam(), extent, operand(extent, dst), operand(extent, dst), operand(extent, other),
              Alias::A);
        check(operations, GetParam(), extent, operand(extent, dst), operand(extent, other), operand(extent, dst),
              Alias::B);
      }
    }
  }
}

TEST_P(ElementwiseOf, EveryPairOfSpecialValues) {
  const ElementType type = GetParam();
  std::vector<std::uint64_t> specials;
  for (const float value : {0.0F, -0.0F, 1.0F, -1.0F, 4.0F, 8.0F, 16.0F, 32.0F, 64.0F, INFINITY, -INFINITY, NAN}) {
    const std::uint64_t bits = bits_of(type, value);
    specials.insert(specials.end(), {bits - 1, bits, bits + 1});
  }
  const Extent extent{specials.size(), specials.size()};
  Operand row = operand(extent, {0});
  for (std::size_t i = 0; i < specials.size(); ++i) write_bits(type, row.at(type, 0, i), specials[i]);
  check(operations_on(type), type, extent, operand(extent, {bytes(extent.cols)}), row, {row.buffer, {bytes(1), true}});
}

TEST_P(ElementwiseOf, OperandsOfLikeSize) {
  const ElementType type = GetParam();
  const Extent extent{1, size_of(type) == 2 ? 65536U : 4096U};
  Operand a = operand(extent, {0});
  Operand b = operand(extent, {0});
  // These are the sums that round and cancel. A 16-bit type goes through all its values.
  const std::uint64_t sign_and_low_bits = 0x8fff000000000000 >> (64 - 8 * size_of(type));
  for (std::size_t i = 0; i < extent.cols; ++i) {
    if (size_of(type) == 2) write_bits(type, a.at(type, 0, i), i);
    const std::uint64_t change = read_bits(type, b.at(type, 0, i)) & sign_and_low_bits;
    write_bits(type, b.at(type, 0, i), read_bits(type, a.at(type, 0, i)) ^ change);
  }
  check({Add, Max, Min}, type, extent, operand(extent, {0}), a, b);
  check(operations_on(type), type, {1, 1024}, operand(extent, {0}), b, operand(extent, {0}));
}

TEST_P(ElementwiseOf, UnaryOperationsOverTheWholeRange) {
  using enum UnaryOp;
  const ElementType type = GetParam();
  const Extent extent{1, size_of(type) == 2 && is_float(type) ? 65536U : 4099U};
  Operand a = operand(extent, {0});
  for (std::size_t i = 0; i < extent.cols; ++i) {
    // Through and beyond the range in which exp is neither zero nor infinite.
    if (i % 2 == 0) write_bits(type, a.at(type, 0, i), bits_of(type, (static_cast<Exact>(i) - 2048) / 17));
    if (extent.cols == 65536) write_bits(type, a.at(type, 0, i), i);
  }
  if (type == ElementType::F32) {
    std::size_t i = 0;
    for (const float special : {-0.0F, 0x1p-149F, 1.0F, INFINITY, -INFINITY, NAN}) {
      write_bits(type, a.at(type, 0, i++), bits_of(type, special));
    }
  }
  for (const UnaryOp op : is_float(type) ? std::vector{Copy, Neg, Abs, Relu, Recip, Exp, Log, Sqrt, Rsqrt}
                                         : std::vector{Copy, Neg, Abs, Relu, Recip, Not}) {
    SCOPED_TRACE(testing::Message() << "op " << static_cast<int>(op));
    check_results(
        type, extent, operand(extent, {0}), tolerance_of(op, type),
        [&](std::size_t row, std::size_t col) { return result_of(op, type, a.value(type, row, col)); },
        [&](Operand& dst) {
          unary(op, type, extent, {dst.buffer.data(), 0}, a.input());
        });
  }
}

TEST_P(ElementwiseOf, ProductsRoundBeforeTheyAreAdded) {
  const ElementType type = GetParam();
  const Extent extent{3, 131};
  const Walk padded{bytes(extent.cols + 3)};
  Operand a = operand(extent, padded);
  Operand b = operand(extent, {bytes(1), true});
  Operand c = operand(extent, padded);
  if (!is_float(type)) {
    EXPECT_THROW(ternary(TernaryOp::MulAdd, type, extent, {c.buffer.data(), 0}, a.input(), b.input(), c.input()),
                 std::invalid_argument);
    return;
  }
  // A fused operation would leave the product's rounding error, where these sums cancel.
  for (std::size_t col = 0; col < extent.cols; ++col) {
    write_bits(type, a.at(type, 0, col), bits_of(type, 1 + static_cast<Exact>(col) / 7));
    write_bits(type, b.at(type, 0, col), bits_of(type, 1.1L));
    write_bits(type, c.at(type, 0, col), bits_of(type, -a.value(type, 0, col) * b.value(type, 0, col)));
  }
  for (const TernaryOp op : {TernaryOp::MulAdd, TernaryOp::MulAddRelu}) {
    check_results(
        type, extent, c, 0,
        [&](std::size_t row, std::size_t col) {
          return result_of(op, type, a.value(type, row, col), b.value(type, row, col), c.value(type, row, col));
        },
        [&](Operand& dst) {
          ternary(op, type, extent, {dst.buffer.data(), padded.pitch}, a.input(), b.input(), dst.input());
        });
  }
}

TEST_P(ElementwiseOf, ComparisonsSetABitForEachElement) {
  const ElementType type = GetParam();
  for (const std::size_t cols : {1, 64, 141}) {
    const Extent extent{3, cols};
    const std::ptrdiff_t mask_pitch = 21;
    for (const Walk walk : {Walk{bytes(cols)}, Walk{0, true}, Walk{bytes(1), true}}) {
      Operand a = operand(extent, {bytes(cols + 3)});
      Operand b = operand(extent, walk);
      for (std::size_t col = 0; col < cols; col += 3) std::memcpy(a.at(type, 1, col), b.at(type, 1, col), bytes(1));
      write_bits(type, a.at(type, 2, 0), bits_of(type, NAN));
      for (int mode = 0; mode < 6; ++mode) {
        SCOPED_TRACE(testing::Message() << "comparison " << mode << ", " << cols << " columns");
        const auto comparison = static_cast<Comparison>(mode);
        check_results(
            ElementType::U8, {extent.rows, (cols + 7) / 8}, operand(extent, {mask_pitch}), 0,
            [&](std::size_t row, std::size_t byte) {
              int bits = 0;
              for (std::size_t col = 8 * byte; col < std::min(cols, 8 * byte + 8); ++col) {
                if (holds(comparison, a.value(type, row, col), b.value(type, row, col))) bits += 1 << col % 8;
              }
              return bits;
            },
            [&](Operand& mask) {
              compare(comparison, type, extent, {mask.buffer.data(), mask_pitch}, a.input(), b.input());
            });
      }
    }
  }
}

TEST_P(ElementwiseOf, SelectionsFollowTheirMask) {
  const ElementType type = GetParam();
  for (const std::size_t cols : {1, 64, 141}) {
    const Extent extent{3, cols};
    for (const Walk walk : {Walk{bytes(cols)}, Walk{0, true}}) {
      Operand mask = operand(extent, {21});
      Operand a = operand(extent, {bytes(cols + 3)});
      Operand b = operand(extent, walk);
      check_results(
          type, extent, a, 0,
          [&](std::size_t row, std::size_t col) {
            const auto bits = static_cast<int>(mask.value(ElementType::U8, row, col / 8));
            return ((bits >> col % 8 & 1) != 0 ? a : b).value(type, row, col);
          },
          [&](Operand& dst) {
            select(type, extent, {dst.buffer.data(), dst.walk.pitch}, mask.input(), dst.input(), b.input());
          });
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Simd, ElementwiseOf, testing::ValuesIn(kAllTypes), name_of_parameter);

}  // namespace
}  // namespace tilepod::simd::test
