// The high-level functions of single elements.
#include <cmath>

#include "front/ascend_c/regions.hpp"

namespace tilepod::ascend_c {
namespace {

using simd::BinaryOp;
using simd::UnaryOp;

constexpr std::array kFunctionNames = {
#define TILEPOD_ROW(name) #name,
    TILEPOD_FUNCTIONS_OF_ONE(TILEPOD_ROW) TILEPOD_FUNCTIONS_OF_TWO(TILEPOD_ROW) TILEPOD_OTHER_FUNCTIONS(TILEPOD_ROW)
#undef TILEPOD_ROW
};

double digamma(double x) {
  if (x <= 0) {
    return x == std::floor(x) ? (x == 0 ? -std::copysign(INFINITY, x) : NAN)
                              : digamma(1 - x) - M_PI / std::tan(M_PI * x);
  }
  double shift = 0;
  for (; x < 10; ++x) shift -= 1 / x;
  const double square = 1 / (x * x);
  return shift + std::log(x) - 0.5 / x - square * (1.0 / 12 - square * (1.0 / 120 - square / 252));
}

/// std::lgamma writes its sign to a variable that all threads share.
float log_gamma(float x) {
  int sign = 0;
  return lgammaf_r(x, &sign);
}

float faster_gelu_v2(float x) {
  const float rest = std::min(std::abs(0.7071F * x), 1.769F) - 1.769F;
  return x * (std::copysign(1.0F, x) * (0.5F - 0.1444F * rest * rest) + 0.5F);
}

/// Null for the functions that have a way through `simd`.
float (*plain_function(Function function))(float) {
  switch (function) {
#define TILEPOD_ROW(name, ...) \
  case Function::name:         \
    return [](float x) -> float { return __VA_ARGS__; };
    // clang-format off
    TILEPOD_ROW(Acos, std::acos(x)) TILEPOD_ROW(Acosh, std::acosh(x)) TILEPOD_ROW(Asin, std::asin(x))
    TILEPOD_ROW(Asinh, std::asinh(x)) TILEPOD_ROW(Atan, std::atan(x)) TILEPOD_ROW(Atanh, std::atanh(x))
    TILEPOD_ROW(Cos, std::cos(x)) TILEPOD_ROW(Cosh, std::cosh(x)) TILEPOD_ROW(Sin, std::sin(x))
    TILEPOD_ROW(Sinh, std::sinh(x)) TILEPOD_ROW(Tan, std::tan(x)) TILEPOD_ROW(Tanh, std::tanh(x))
    TILEPOD_ROW(Ceil, std::ceil(x)) TILEPOD_ROW(Floor, std::floor(x)) TILEPOD_ROW(Round, std::nearbyint(x))
    TILEPOD_ROW(Trunc, std::trunc(x)) TILEPOD_ROW(Frac, x - std::trunc(x)) TILEPOD_ROW(Erf, std::erf(x))
    TILEPOD_ROW(Erfc, std::erfc(x)) TILEPOD_ROW(Log2, std::log2(x)) TILEPOD_ROW(Log10, std::log10(x))
    TILEPOD_ROW(Sign, x > 0 ? 1.0F : x < 0 ? -1.0F : 0.0F) TILEPOD_ROW(FasterGeluV2, faster_gelu_v2(x))
    TILEPOD_ROW(Digamma, static_cast<float>(digamma(x))) TILEPOD_ROW(Lgamma, log_gamma(x))
    default: return nullptr;
    // clang-format on
#undef TILEPOD_ROW
  }
}

/// Works in place on a row of floats.
class Formula {
 public:
  Formula(const Region& x, machine::Scratch& scratch) : x_(x), scratch_(scratch) {}

  /// x / (1 + exp(-beta x)), or for a sigmoid 1 / (1 + exp(-beta x)).
  void swish(float beta, bool is_sigmoid = false) {
    const Region exponent = scratch_.rows(1, x_.cols, x_.element);
    by_scalar(BinaryOp::Mul, exponent, x_, -beta);
    divide(exponent, is_sigmoid);
  }

  void gelu() {
    const Region exponent = scratch_.rows(1, x_.cols, x_.element);
    machine::compute(BinaryOp::Mul, exponent, machine::in(x_), machine::in(x_));
    by_scalar(BinaryOp::Mul, exponent, exponent, -1.59576912F * 0.044715F);
    by_scalar(BinaryOp::Add, exponent, exponent, -1.59576912F);
    machine::compute(BinaryOp::Mul, exponent, machine::in(exponent), machine::in(x_));
    divide(exponent, false);
  }

 private:
  static void by_scalar(BinaryOp op, const Region& dst, const Region& src, float scalar) {
    machine::compute(op, dst, machine::in(src), machine::everywhere(&scalar));
  }

  void divide(const Region& exponent, bool is_sigmoid) {
    const float one = 1;
    machine::compute(UnaryOp::Exp, exponent, machine::in(exponent));
    by_scalar(BinaryOp::Add, exponent, exponent, one);
    machine::compute(BinaryOp::Div, x_, is_sigmoid ? machine::everywhere(&one) : machine::in(x_),
                     machine::in(exponent));
  }

  const Region& x_;
  machine::Scratch& scratch_;
};

std::optional<BinaryOp> binary_op_of(Function function) {
  if (function == Function::ClampMax || function == Function::ClampMin)
    return function == Function::ClampMax ? BinaryOp::Min : BinaryOp::Max;
  if (function == Function::Power) return BinaryOp::Pow;
  if (function == Function::Fmod) return BinaryOp::Fmod;
  return function == Function::Xor ? std::optional(BinaryOp::Xor) : std::nullopt;
}

bool is_gated(Function function) {
  return function == Function::SwiGLU || function == Function::GeGLU || function == Function::ReGlu;
}

/// Instructions on the chip, by the steps that the manual lists or else by a short polynomial.
int passes_of(Function function) {
  using enum Function;
  if (function == Log || function == ClampMax || function == ClampMin) return 1;
  if (function == Ceil || function == Floor || function == Round || function == Trunc || function == Frac ||
      function == Log2 || function == Log10 || function == ReGlu)
    return 2;
  if (function == Sigmoid || function == Silu || function == Swish || function == SwiGLU || function == FasterGelu ||
      function == Xor || function == Sign)
    return 5;
  return function == Gelu || function == GeGLU || function == Tanh || function == Sinh || function == Cosh ? 9 : 16;
}

std::optional<machine::NonFiniteWatch::Kind> arithmetic_of(Function function, double scalar) {
  using enum Function;
  if (!std::isfinite(scalar)) return std::nullopt;
  const bool has_pole = function == Log || function == Log2 || function == Log10 || function == Atanh ||
                        function == Digamma || function == Lgamma;
  return has_pole ? machine::NonFiniteWatch::Kind::WithPole : machine::NonFiniteWatch::Kind::Arithmetic;
}

void evaluate(Function function, const Region& x, float parameter, machine::Scratch& scratch) {
  if (const auto plain = plain_function(function)) {
    for (float& value : std::span(reinterpret_cast<float*>(x.view.data), machine::is_skipped(x) ? 0 : x.cols))
      value = plain(value);
  } else if (function == Function::Gelu || function == Function::GeGLU) {
    Formula(x, scratch).gelu();
  } else if (function == Function::Exp || function == Function::Log || function == Function::ReGlu) {
    machine::compute(function == Function::Exp   ? UnaryOp::Exp
                     : function == Function::Log ? UnaryOp::Log
                                                 : UnaryOp::Relu,
                     x, machine::in(x));
  } else {
    const bool has_beta = function == Function::Swish || function == Function::SwiGLU;
    Formula(x, scratch)
        .swish(has_beta                           ? parameter
               : function == Function::FasterGelu ? 1.702F
                                                  : 1.0F,
               function == Function::Sigmoid);
  }
}

}  // namespace

void on_vector::apply(Function function, Tensor dst, Tensor a, Tensor b, double scalar, Tensor scratch,
                      uint32_t count) {
  TILEPOD_BEGIN_ON_VECTOR(kFunctionNames.at(static_cast<int>(function)), dst, a, b, scratch);
  expect_type(call, dst,
              function == Function::Xor ? kShorts
                                        : kFloats | (function == Function::Power   ? kInt
                                                     : function == Function::ReGlu ? types_with(ElementType::BF16)
                                                                                   : 0));
  const Region to = row_of(call, dst, count);
  const Region first = exists(a) ? row_of(call, a, count) : Region{};
  const Region second = exists(b) ? row_of(call, b, count) : Region{};
  const bool needs_scratch = passes_of(function) > 2 && function != Function::Silu && function != Function::Swish;
  run_passes(call,
             {passes_of(function),
              {first, second},
              {to},
              needs_scratch ? &scratch : nullptr,
              events::Flow::Elementwise,
              arithmetic_of(function, scalar)},
             [=] {
               if (count == 0) return;

               machine::Scratch room;
               const bool is_real = dst.element >= ElementType::F16;
               const auto copy_of = [&](const Region& operand) {
                 return is_real ? as_floats(operand, room) : room.copy_of(operand);
               };
               if (const std::optional<BinaryOp> op = binary_op_of(function)) {
                 const std::uint64_t bits =
                     is_real ? bits_of_element(static_cast<float>(scalar)) : static_cast<std::int64_t>(scalar);
                 const auto input_of = [&](const Region& operand) {
                   return operand.is_empty() ? machine::everywhere(&bits) : machine::in(copy_of(operand));
                 };
                 const Region result = room.rows(1, count, is_real ? ElementType::F32 : dst.element);
                 machine::compute(*op, result, input_of(first), input_of(second));
                 return write_converted(to, result);
               }
               const Region x = copy_of(is_gated(function) ? second : first);
               evaluate(function, x, static_cast<float>(scalar), room);
               if (is_gated(function)) machine::compute(BinaryOp::Mul, x, machine::in(x), machine::in(copy_of(first)));
               write_converted(to, x);
             });
}

}  // namespace tilepod::ascend_c
