// The runtime's side of Ascend C's high-level calls. Each computes in float, and leaves the mask at rest.
#pragma once

#include "ascend_c/entries/vector.hpp"

#pragma GCC visibility push(default)
namespace tilepod::ascend_c {

// clang-format off
#define TILEPOD_FUNCTIONS_OF_ONE(X) \
  X(Acos) X(Acosh) X(Asin) X(Asinh) X(Atan) X(Atanh) X(Ceil) X(Cos) X(Cosh) X(Digamma) X(Erf) X(Erfc) X(Floor) X(Frac) \
  X(Lgamma) X(Log) X(Log2) X(Log10) X(Round) X(Sigmoid) X(Sign) X(Silu) X(Sin) X(Sinh) X(Tan) X(Tanh) X(Trunc)
#define TILEPOD_FUNCTIONS_OF_TWO(X) X(Fmod) X(GeGLU) X(Power) X(ReGlu) X(Xor)
#define TILEPOD_OTHER_FUNCTIONS(X) X(ClampMax) X(ClampMin) X(Exp) X(FasterGelu) X(FasterGeluV2) X(Gelu) X(SwiGLU) X(Swish)

enum class Function : uint8_t {
#define TILEPOD_ROW(name) name,
  TILEPOD_FUNCTIONS_OF_ONE(TILEPOD_ROW) TILEPOD_FUNCTIONS_OF_TWO(TILEPOD_ROW) TILEPOD_OTHER_FUNCTIONS(TILEPOD_ROW)
#undef TILEPOD_ROW
};
// clang-format on

/// `rows` rows of `cols` elements, which start `pitch` elements apart.
struct Rows {
  uint32_t rows;
  uint32_t cols;
  uint32_t pitch;
};

enum class Fold : uint8_t { Sum, Mean, Max, Min, Product, All, Any };

struct Softmax {
  enum class Kind : uint8_t {
    Plain,
    Logarithm,
    Simple,    // with the sum and the maximum given
    Flash,     // normalised, and merged with an earlier sum and maximum
    FlashV2,   // not normalised
    Gradient,  // of `src` by `gradient`
    GradientFront,
  };

  Kind kind;
  Rows shape;
  bool is_nz;
  bool updates;
  bool repeats_statistics;  // a row's sum or maximum fills a block
  Tensor dst, src;
  Tensor sum = kNoTensor, max = kNoTensor, earlier_sum = kNoTensor, earlier_max = kNoTensor, rescale = kNoTensor;
  Tensor own_max = kNoTensor;
  Tensor gradient = kNoTensor;
};

namespace on_vector {

// `scratch` may be kNoTensor, and then the call takes what TPipe has left of UB.

/// The scalar stands in for a source that is kNoTensor, or is the function's parameter.
void apply(Function function, Tensor dst, Tensor a, Tensor b, double scalar, Tensor scratch, uint32_t count);
void fold(const char* name, Fold how, bool along_rows, Tensor dst, Tensor src, Tensor scratch, Rows shape);
void sum_differing_bits(Tensor dst, Tensor a, Tensor b, Tensor scratch, uint32_t count);
void accumulate(Tensor dst, Tensor last_row, Tensor src, Tensor scratch, Rows shape, bool along_rows);
/// The source has one row, or one column, or the destination's shape.
void spread(Tensor dst, Tensor src, Tensor scratch, Rows to, Rows from);
void count_up(Tensor dst, double first, double step, int32_t count);
/// Takes the tensor where the mask's byte is 0, or with `takes_scalar_first` the scalar.
void select_by_bytes(Tensor dst, Tensor src, uint64_t scalar, bool takes_scalar_first, Tensor mask, Tensor scratch,
                     Rows shape);
void softmax(const char* name, const Softmax& operands, Tensor scratch);
void normalise(Tensor dst, Tensor src, Tensor weights, float epsilon, Tensor scratch, Rows shape);
void sort_all(Tensor dst, Tensor scores, Tensor indices, Tensor scratch, int32_t repeats);

}  // namespace on_vector

}  // namespace tilepod::ascend_c
#pragma GCC visibility pop
