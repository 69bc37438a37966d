#include "simd/elementwise.hpp"

#include <cmath>

#include "reference.hpp"
#include "support.hpp"

namespace tilepod::simd::test {
namespace {

constexpr std::array kAllOps = {BinaryOp::Add, BinaryOp::Max, BinaryOp::Min};

std::uint64_t expected_bits(BinaryOp op, ElementType type, std::uint64_t a, std::uint64_t b) {
  const Exact x = value_of(type, a);
  const Exact y = value_of(type, b);
  if (op == BinaryOp::Add) return is_float(type) ? bits_of(type, x + y) : a + b;
  if (std::isnan(x) || std::isnan(y)) return bits_of(type, NAN);
  const bool a_is_less = x == y ? std::signbit(x) : x < y;
  return a_is_less == (op == BinaryOp::Min) ? a : b;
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
  Input input() { return {buffer.data(), walk.pitch, walk.one_per_row}; }
};

enum class Alias : std::uint8_t { None, A, B };

void check(ElementType type, Extent extent, Operand before, Operand a, Operand b, Alias alias = Alias::None) {
  if (alias != Alias::None) before = alias == Alias::A ? a : b;
  for (const BinaryOp op : kAllOps) {
    SCOPED_TRACE(testing::Message() << "op " << static_cast<int>(op) << ", " << extent.rows << " x " << extent.cols);
    Operand expected = before;
    for (std::size_t row = 0; row < extent.rows; ++row) {
      for (std::size_t col = 0; col < extent.cols; ++col) {
        const std::uint64_t left = read_bits(type, a.at(type, row, col));
        const std::uint64_t right = read_bits(type, b.at(type, row, col));
        write_bits(type, expected.at(type, row, col), expected_bits(op, type, left, right));
      }
    }
    on_every_target([&] {
      Operand dst = before;
      binary(op, type, extent, {dst.buffer.data(), dst.walk.pitch}, (alias == Alias::A ? dst : a).input(),
             (alias == Alias::B ? dst : b).input());
      for (std::size_t row = 0; row < extent.rows; ++row) unify_nans(type, dst.at(type, row, 0), extent.cols);
      EXPECT_TRUE(dst.buffer.equals(expected.buffer));
    });
  }
}

class BinaryOf : public testing::TestWithParam<ElementType> {
 protected:
  static std::ptrdiff_t bytes(std::size_t elements) { return elements * size_of(GetParam()); }

  Operand operand(Extent extent, Walk walk) {
    return {Buffer(extent.rows * walk.pitch + bytes(extent.cols), random_), walk};
  }

 private:
  Random random_{1};
};

TEST_P(BinaryOf, AnyShapePitchAndRepetition) {
  for (const std::size_t cols : {0, 1, 5, 16, 31, 64, 131}) {
    const Extent extent{3, cols};
    const Walk dense{bytes(cols)};
    const Walk padded{bytes(cols + 3)};
    const Walk walks[] = {dense, padded, {0}, {0, true}, {bytes(1), true}, {bytes(cols), true}};
    for (const Walk dst : {dense, padded}) {
      for (const Walk other : walks) {
        for (const Walk walk : walks) {
          check(GetParam(), extent, operand(extent, dst), operand(extent, walk), operand(extent, other));
        }
        check(GetParam(), extent, operand(extent, dst), operand(extent, dst), operand(extent, other), Alias::A);
        check(GetParam(), extent, operand(extent, dst), operand(extent, other), operand(extent, dst), Alias::B);
      }
    }
  }
}

TEST_P(BinaryOf, EveryPairOfSpecialValues) {
  const ElementType type = GetParam();
  std::vector<std::uint64_t> specials;
  for (const float value : {0.0F, -0.0F, 1.0F, -1.0F, INFINITY, -INFINITY, NAN}) {
    const std::uint64_t bits = bits_of(type, value);
    specials.insert(specials.end(), {bits - 1, bits, bits + 1});
  }
  const Extent extent{specials.size(), specials.size()};
  Operand row = operand(extent, {0});
  for (std::size_t i = 0; i < specials.size(); ++i) write_bits(type, row.at(type, 0, i), specials[i]);
  check(type, extent, operand(extent, {bytes(extent.cols)}), row, {row.buffer, {bytes(1), true}});
}

TEST_P(BinaryOf, OperandsOfLikeSize) {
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
  check(type, extent, operand(extent, {0}), a, b);
}

INSTANTIATE_TEST_SUITE_P(Simd, BinaryOf, testing::ValuesIn(kAllTypes), name_of_parameter);

}  // namespace
}  // namespace tilepod::simd::test
