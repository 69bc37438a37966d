#include "simd/elementwise_scalar.hpp"

#include <cmath>
#include <stdexcept>

#include "tilepod/half.hpp"

namespace tilepod::simd {
namespace {

template <class Integer>
Integer quotient(Integer a, Integer b) {
  if (b == 0) return 0;
  // The most negative number has no opposite, and dividing it by -1 traps.
  const bool negates = std::is_signed_v<Integer> && b == static_cast<Integer>(-1);
  return negates ? static_cast<Integer>(0 - static_cast<std::uint64_t>(a)) : a / b;
}

template <class Integer>
Integer power(Integer base, Integer exponent) {
  if (std::is_signed_v<Integer> && static_cast<std::int64_t>(exponent) < 0) {
    base = quotient<Integer>(1, base);
    exponent = 2 + (exponent & 1);
  }
  std::uint64_t result = 1;
  for (auto square = static_cast<std::uint64_t>(base); exponent != 0; exponent >>= 1, square *= square) {
    if ((exponent & 1) != 0) result *= square;
  }
  return static_cast<Integer>(result);
}

template <class Integer>
Integer compute(BinaryOp op, Integer a, Integer b) {
  if (op == BinaryOp::Pow) return power(a, b);
  const Integer whole = quotient(a, b);
  if (op == BinaryOp::Div) return whole;
  const auto rest = static_cast<Integer>(a - static_cast<std::uint64_t>(whole) * b);
  const bool signs_differ = std::is_signed_v<Integer> && static_cast<std::int64_t>(rest ^ b) < 0;
  return op == BinaryOp::Rem && rest != 0 && signs_differ ? rest + b : rest;
}

float compute(BinaryOp op, float a, float b) {
  // 1 to any power and anything to the power 0 are 1, which the C library denies for a signalling NaN.
  if (op == BinaryOp::Pow) return a == 1 || b == 0 ? 1 : std::pow(a, b);
  const float rest = std::fmod(a, b);
  if (op == BinaryOp::Fmod) return rest;
  return std::copysign(rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest, b);
}

template <class T, class Wide>
void apply(BinaryOp op, Extent extent, Output dst, Input a, Input b) {
  const auto element = [](const Input& input, std::size_t row, std::size_t col) -> Wide {
    T value;
    const auto* first = static_cast<const std::byte*>(input.data) + row * input.pitch;
    std::memcpy(&value, first + (input.one_per_row ? 0 : col * sizeof(T)), sizeof(T));
    return value;
  };
  for (std::size_t row = 0; row < extent.rows; ++row) {
    for (std::size_t col = 0; col < extent.cols; ++col) {
      const auto result = static_cast<T>(compute(op, element(a, row, col), element(b, row, col)));
      std::memcpy(static_cast<std::byte*>(dst.data) + row * dst.pitch + col * sizeof(T), &result, sizeof(T));
    }
  }
}

}  // namespace

void binary_by_element(BinaryOp op, ElementType type, Extent extent, Output dst, Input a, Input b) {
  using std::int32_t, std::int64_t, std::uint32_t, std::uint64_t;
  // In the order of ElementType.
  static constexpr decltype(&apply<float, float>) kLoops[] = {
      apply<std::int8_t, int32_t>,  apply<std::uint8_t, uint32_t>,
      apply<std::int16_t, int32_t>, apply<std::uint16_t, uint32_t>,
      apply<int32_t, int32_t>,      apply<uint32_t, uint32_t>,
      apply<int64_t, int64_t>,      apply<uint64_t, uint64_t>,
      apply<Half, float>,           apply<BFloat16, float>,
      apply<float, float>};
  if (op != BinaryOp::Div && op != BinaryOp::Rem && op != BinaryOp::Fmod && op != BinaryOp::Pow) {
    throw std::invalid_argument("this binary operation does not take this element type");
  }
  kLoops[static_cast<int>(type)](op, extent, dst, a, b);
}

}  // namespace tilepod::simd
