#include "reference_operations.hpp"

#include <algorithm>
#include <cmath>

namespace tilepod::simd::test {
namespace {

__extension__ using Wide = __int128;

Exact rounded(ElementType type, Exact value) { return value_of(type, bits_of(type, value)); }
Exact wrapped(ElementType type, Wide value) {
  return value_of(type, static_cast<std::uint64_t>(value & ((Wide{1} << width_of(type)) - 1)));
}

Wide low_product(Wide a, Wide b) {
  const std::uint64_t product = static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b);
  return product;
}

Wide integer_power(Wide base, Wide exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? integer_power(base, -exponent) : 0;
  if (exponent == 0) return 1;
  const Wide root = integer_power(base, exponent / 2);
  return low_product(low_product(root, root), exponent % 2 != 0 ? base : 1);
}

Wide on_integers(BinaryOp op, int width, Wide a, Wide b) {
  const int count = b < 0 || b > width ? width : static_cast<int>(b);
  switch (op) {
    case BinaryOp::Add:
      return a + b;
    case BinaryOp::Sub:
      return a - b;
    case BinaryOp::Mul:
      return low_product(a, b);
    case BinaryOp::Div:
      return b == 0 ? 0 : a / b;
    case BinaryOp::Max:
      return std::max(a, b);
    case BinaryOp::Min:
      return std::min(a, b);
    case BinaryOp::And:
      return a & b;
    case BinaryOp::Or:
      return a | b;
    case BinaryOp::Xor:
      return a ^ b;
    case BinaryOp::Shl:
      return low_product(a, Wide{1} << count);
    case BinaryOp::Shr:
      return a >> count;
    case BinaryOp::Rem:
      return b == 0 ? a : (a % b + b) % b;
    case BinaryOp::Fmod:
      return b == 0 ? a : a % b;
    default:
      return integer_power(a, b);
  }
}

Exact on_floats(BinaryOp op, Exact a, Exact b) {
  switch (op) {
    case BinaryOp::Add:
      return a + b;
    case BinaryOp::Sub:
      return a - b;
    case BinaryOp::Mul:
      return a * b;
    case BinaryOp::Div:
      return a / b;
    case BinaryOp::Max:
    case BinaryOp::Min:
      if (std::isnan(a) || std::isnan(b)) return NAN;
      return (a == b ? std::signbit(a) : a < b) == (op == BinaryOp::Min) ? a : b;
    case BinaryOp::Rem:
      a = std::fmod(a, b);
      if (a == 0) return std::copysign(0.0L, b);
      return std::signbit(a) == std::signbit(b) ? a : a + b;
    case BinaryOp::Fmod:
      return std::fmod(a, b);
    case BinaryOp::SubRelu:
      return a - b <= 0 ? 0 : a - b;
    case BinaryOp::LeakyRelu:
      return a > 0 ? a : a * b;
    default:
      return std::pow(static_cast<double>(a), static_cast<double>(b));
  }
}

}  // namespace

Exact result_of(UnaryOp op, ElementType type, Exact a) {
  switch (op) {
    case UnaryOp::Copy:
      return a;
    case UnaryOp::Not:
      return wrapped(type, ~static_cast<Wide>(a));
    case UnaryOp::Neg:
      return is_float(type) ? -a : wrapped(type, -static_cast<Wide>(a));
    case UnaryOp::Abs:
      return std::signbit(a) ? result_of(UnaryOp::Neg, type, a) : a;
    case UnaryOp::Relu:
      return a <= 0 ? 0 : a;
    case UnaryOp::Recip:
      return result_of(BinaryOp::Div, type, 1, a);
    case UnaryOp::Exp:
      return rounded(type, std::exp(a));
    case UnaryOp::Log:
      return rounded(type, std::log(a));
    case UnaryOp::Sqrt:
      return rounded(type, std::sqrt(a));
    case UnaryOp::Rsqrt:
      break;
  }
  return rounded(type, 1 / std::sqrt(a));
}

Exact result_of(BinaryOp op, ElementType type, Exact a, Exact b) {
  if (is_float(type) && op == BinaryOp::And) return value_of(type, bits_of(type, a) & bits_of(type, b));
  if (is_float(type) && op == BinaryOp::Or) return value_of(type, bits_of(type, a) | bits_of(type, b));
  if (is_float(type)) return rounded(type, on_floats(op, a, b));
  return wrapped(type, on_integers(op, width_of(type), static_cast<Wide>(a), static_cast<Wide>(b)));
}

Exact result_of(TernaryOp op, ElementType type, Exact a, Exact b, Exact c) {
  const Exact sum = rounded(type, rounded(type, a * b) + c);
  return op == TernaryOp::MulAddRelu && sum <= 0 ? 0 : sum;
}

bool holds(Comparison comparison, Exact a, Exact b) {
  const std::array results = {a == b, a != b, a<b, a <= b, a> b, a >= b};
  return results.at(static_cast<int>(comparison));
}

int tolerance_of(UnaryOp op, ElementType type) {
  if (op == UnaryOp::Log && type == ElementType::F32) return 4;
  return op == UnaryOp::Exp || op == UnaryOp::Log || op == UnaryOp::Rsqrt ? 1 : 0;
}

int tolerance_of(BinaryOp op, ElementType type) { return op == BinaryOp::Pow && is_float(type) ? 1 : 0; }

bool is_close(ElementType type, std::uint64_t bits, Exact expected, int tolerance) {
  const Exact value = value_of(type, bits);
  if (std::isnan(value) || std::isnan(expected)) return std::isnan(value) == std::isnan(expected);
  if (value == expected) return !is_float(type) || std::signbit(value) == std::signbit(expected);
  const std::uint64_t wanted = bits_of(type, expected);
  return std::max(bits, wanted) - std::min(bits, wanted) <= static_cast<std::uint64_t>(tolerance);
}

}  // namespace tilepod::simd::test
