// The 910's vector instructions. They run on PIPE_V, and each needs a barrier before another reads its result.
#pragma once

#include "tilepod/intrinsics/types.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#pragma GCC visibility push(default)
namespace tilepod::intrinsics {

// Pitches count blocks: between the blocks of a repeat, and between repeats.
#define TILEPOD_TWO_PITCHES \
  RawField repeats, RawField dst_block, RawField a_block, RawField dst_repeat, RawField a_repeat
#define TILEPOD_THREE_PITCHES                                                                                       \
  RawField repeats, RawField dst_block, RawField a_block, RawField b_block, RawField dst_repeat, RawField a_repeat, \
      RawField b_repeat

#define TILEPOD_VECTOR_UNARY(T, name, ...) void name(T* dst, const T* a, TILEPOD_TWO_PITCHES)
#define TILEPOD_VECTOR_BINARY(T, name, ...) void name(T* dst, const T* a, const T* b, TILEPOD_THREE_PITCHES)
#define TILEPOD_VECTOR_SCALAR(T, name, ...) void name(T* dst, const T* a, T scalar, TILEPOD_TWO_PITCHES)
#define TILEPOD_VECTOR_WIDENING(T, name, ...) void name(float* dst, const T* a, const T* b, TILEPOD_THREE_PITCHES)
#define TILEPOD_VECTOR_WIDENING_SCALAR(T, name, ...) void name(float* dst, const T* a, T scalar, TILEPOD_TWO_PITCHES)
#define TILEPOD_VECTOR_NARROWING(T, name, op, To) \
  void name(To* dst, const T* a, const T* b, TILEPOD_THREE_PITCHES, bool /*unused*/)
#define TILEPOD_VECTOR_SHIFT(T, name, ...) \
  void name(T* dst, const T* a, uint32_t count, TILEPOD_TWO_PITCHES, bool rounds)
#define TILEPOD_VECTOR_PLAIN_SHIFT(T, name, ...) void name(T* dst, const T* a, uint32_t count, TILEPOD_TWO_PITCHES)
#define TILEPOD_VECTOR_DUPLICATE(T, name, ...) void name(T* dst, T scalar, TILEPOD_TWO_PITCHES)
#define TILEPOD_VECTOR_CONVERT(T, name, To, ...) void name(To* dst, const T* a, TILEPOD_TWO_PITCHES)
#define TILEPOD_VECTOR_DEQUANTISE(T, name, ...) void name(half* dst, const T* a, TILEPOD_TWO_PITCHES)

// X(type, signature, name, arithmetic, whether a ReLU follows or what it converts to)
// clang-format off
#define TILEPOD_ARITHMETIC(X) \
  TILEPOD_FOR_SIGNED(X,      TILEPOD_VECTOR_BINARY,          vadd,                 Add, false) \
  TILEPOD_FOR_SIGNED(X,      TILEPOD_VECTOR_BINARY,          vsub,                 Sub, false) \
  TILEPOD_FOR_SIGNED(X,      TILEPOD_VECTOR_BINARY,          vmul,                 Mul, false) \
  TILEPOD_FOR_SIGNED(X,      TILEPOD_VECTOR_BINARY,          vmax,                 Max, false) \
  TILEPOD_FOR_SIGNED(X,      TILEPOD_VECTOR_BINARY,          vmin,                 Min, false) \
  TILEPOD_FOR_FLOATS(X,      TILEPOD_VECTOR_BINARY,          vdiv,                 Div, false) \
  TILEPOD_FOR_SHORTS(X,      TILEPOD_VECTOR_BINARY,          vand,                 And, false) \
  TILEPOD_FOR_SHORTS(X,      TILEPOD_VECTOR_BINARY,          vor,                  Or, false) \
  TILEPOD_FOR_FLOATS(X,      TILEPOD_VECTOR_BINARY,          vmla,                 AddProduct, false) \
  X(half,                    TILEPOD_VECTOR_WIDENING,        vmla,                 AddProduct, false) \
  TILEPOD_FOR_FLOATS(X,      TILEPOD_VECTOR_BINARY,          vmadd,                ScaleAndAdd, false) \
  TILEPOD_FOR_FLOATS(X,      TILEPOD_VECTOR_BINARY,          vmaddrelu,            ScaleAndAdd, true) \
  TILEPOD_FOR_FLOATS_I16(X,  TILEPOD_VECTOR_BINARY,          vaddrelu,             Add, true) \
  TILEPOD_FOR_FLOATS_I16(X,  TILEPOD_VECTOR_BINARY,          vsubrelu,             Sub, true) \
  X(float,                   TILEPOD_VECTOR_NARROWING,       vaddreluconv_f322f16, Add, half) \
  X(half,                    TILEPOD_VECTOR_NARROWING,       vaddreluconv_f162s8,  Add, int8_t) \
  X(int16_t,                 TILEPOD_VECTOR_NARROWING,       vaddreluconv_s162s8,  Add, int8_t) \
  X(float,                   TILEPOD_VECTOR_NARROWING,       vsubreluconv_f322f16, Sub, half) \
  X(half,                    TILEPOD_VECTOR_NARROWING,       vsubreluconv_f162s8,  Sub, int8_t) \
  X(int16_t,                 TILEPOD_VECTOR_NARROWING,       vsubreluconv_s162s8,  Sub, int8_t) \
  TILEPOD_FOR_FLOATS(X,      TILEPOD_VECTOR_UNARY,           vexp,                 Exp, false) \
  TILEPOD_FOR_FLOATS(X,      TILEPOD_VECTOR_UNARY,           vln,                  Log, false) \
  TILEPOD_FOR_FLOATS(X,      TILEPOD_VECTOR_UNARY,           vsqrt,                Sqrt, false) \
  TILEPOD_FOR_FLOATS(X,      TILEPOD_VECTOR_UNARY,           vrsqrt,               Rsqrt, false) \
  TILEPOD_FOR_FLOATS(X,      TILEPOD_VECTOR_UNARY,           vrec,                 Reciprocal, false) \
  TILEPOD_FOR_FLOATS(X,      TILEPOD_VECTOR_UNARY,           vabs,                 Abs, false) \
  TILEPOD_FOR_FLOATS_I32(X,  TILEPOD_VECTOR_UNARY,           vrelu,                Relu, false) \
  TILEPOD_FOR_B16(X,         TILEPOD_VECTOR_UNARY,           vnot,                 Not, false) \
  TILEPOD_FOR_B16_B32(X,     TILEPOD_VECTOR_UNARY,           vcopy,                Copy, false) \
  TILEPOD_FOR_SIGNED(X,      TILEPOD_VECTOR_SCALAR,          vadds,                Add, false) \
  TILEPOD_FOR_SIGNED(X,      TILEPOD_VECTOR_SCALAR,          vmuls,                Mul, false) \
  TILEPOD_FOR_SIGNED(X,      TILEPOD_VECTOR_SCALAR,          vmaxs,                Max, false) \
  TILEPOD_FOR_SIGNED(X,      TILEPOD_VECTOR_SCALAR,          vmins,                Min, false) \
  TILEPOD_FOR_FLOATS(X,      TILEPOD_VECTOR_SCALAR,          vlrelu,               LeakyRelu, false) \
  TILEPOD_FOR_FLOATS(X,      TILEPOD_VECTOR_SCALAR,          vaxpy,                AddProduct, false) \
  X(half,                    TILEPOD_VECTOR_WIDENING_SCALAR, vaxpy,                AddProduct, false) \
  TILEPOD_FOR_INTEGERS(X,    TILEPOD_VECTOR_PLAIN_SHIFT,     vshl,                 ShiftLeft, false) \
  TILEPOD_FOR_INTEGERS(X,    TILEPOD_VECTOR_SHIFT,           vshr,                 ShiftRight, false) \
  TILEPOD_FOR_B16_B32(X,     TILEPOD_VECTOR_DUPLICATE,       vector_dup,           Duplicate, false) \
  X(int32_t,                 TILEPOD_VECTOR_DEQUANTISE,      vconv_deq,            Dequantise, false)

// A conversion's name ends in its rounding. The 4-bit side is `void`.
#define TILEPOD_EXACT(X, From, name, To) X(From, TILEPOD_VECTOR_CONVERT, name, To, NearestEven)
#define TILEPOD_ROUNDED(X, From, name, To)                   \
  X(From, TILEPOD_VECTOR_CONVERT, name##r, To, NearestEven)  \
  X(From, TILEPOD_VECTOR_CONVERT, name##a, To, NearestAway)  \
  X(From, TILEPOD_VECTOR_CONVERT, name##f, To, Floor)        \
  X(From, TILEPOD_VECTOR_CONVERT, name##c, To, Ceil)         \
  X(From, TILEPOD_VECTOR_CONVERT, name##z, To, Truncate)
#define TILEPOD_ANY_WAY(X, From, name, To) TILEPOD_EXACT(X, From, name, To) TILEPOD_ROUNDED(X, From, name, To)
#define TILEPOD_CONVERSIONS(X) \
  TILEPOD_EXACT(X, half, vconv_f162f32, float) \
  TILEPOD_EXACT(X, bfloat16_t, vconv_bf162f32, float) \
  TILEPOD_EXACT(X, int16_t, vconv_s162f32, float) \
  TILEPOD_EXACT(X, int8_t, vconv_s82f16, half) \
  TILEPOD_EXACT(X, uint8_t, vconv_u82f16, half) \
  TILEPOD_EXACT(X, void, vconv_s42f16, half) \
  TILEPOD_EXACT(X, int32_t, vconv_s322s16, int16_t) \
  TILEPOD_EXACT(X, int32_t, vconv_s322s64, int64_t) \
  TILEPOD_EXACT(X, int64_t, vconv_s642s32, int32_t) \
  TILEPOD_ROUNDED(X, float, vconv_f322bf16, bfloat16_t) \
  TILEPOD_ROUNDED(X, float, vconv_f322f32, float) \
  TILEPOD_ROUNDED(X, float, vconv_f322s16, int16_t) \
  TILEPOD_ROUNDED(X, float, vconv_f322s32, int32_t) \
  TILEPOD_ROUNDED(X, float, vconv_f322s64, int64_t) \
  TILEPOD_ROUNDED(X, half, vconv_f162s16, int16_t) \
  TILEPOD_ROUNDED(X, half, vconv_f162s32, int32_t) \
  TILEPOD_ROUNDED(X, bfloat16_t, vconv_bf162s32, int32_t) \
  TILEPOD_ROUNDED(X, int64_t, vconv_s642f32, float) \
  TILEPOD_ANY_WAY(X, half, vconv_f162s8, int8_t) \
  TILEPOD_ANY_WAY(X, half, vconv_f162u8, uint8_t) \
  TILEPOD_ANY_WAY(X, half, vconv_f162s4, void) \
  TILEPOD_ANY_WAY(X, int16_t, vconv_s162f16, half) \
  TILEPOD_ANY_WAY(X, int32_t, vconv_s322f32, float) \
  TILEPOD_ANY_WAY(X, float, vconv_f322f16, half) \
  X(float, TILEPOD_VECTOR_CONVERT, vconv_f322f16o, half, Odd)
// clang-format on

TILEPOD_ARITHMETIC(TILEPOD_DECLARE)
TILEPOD_CONVERSIONS(TILEPOD_DECLARE)

/// `dst_repeat` counts the results of a repeat.
#define TILEPOD_REDUCTION_PITCHES RawField repeats, RawField dst_repeat, RawField a_block, RawField a_repeat
#define TILEPOD_VECTOR_REDUCE(T, name, ...) void name(T* dst, const T* a, TILEPOD_REDUCTION_PITCHES)
#define TILEPOD_VECTOR_SUM(T, name, ...) void name(T* dst, const T* a, TILEPOD_REDUCTION_PITCHES, bool to_register)
#define TILEPOD_VECTOR_EXTREME(T, name, ...) void name(T* dst, const T* a, TILEPOD_REDUCTION_PITCHES, Order_t order)
// X(type, signature, name, arithmetic, group)
#define TILEPOD_REDUCTIONS(X)                                       \
  TILEPOD_FOR_FLOATS(X, TILEPOD_VECTOR_REDUCE, vcadd, Add, Repeat)  \
  TILEPOD_FOR_FLOATS(X, TILEPOD_VECTOR_SUM, vcadd, Add, Repeat)     \
  TILEPOD_FOR_FLOATS(X, TILEPOD_VECTOR_EXTREME, vcmax, Max, Repeat) \
  TILEPOD_FOR_FLOATS(X, TILEPOD_VECTOR_EXTREME, vcmin, Min, Repeat) \
  TILEPOD_FOR_FLOATS(X, TILEPOD_VECTOR_REDUCE, vcgadd, Add, Block)  \
  TILEPOD_FOR_FLOATS(X, TILEPOD_VECTOR_REDUCE, vcgmax, Max, Block)  \
  TILEPOD_FOR_FLOATS(X, TILEPOD_VECTOR_REDUCE, vcgmin, Min, Block)  \
  TILEPOD_FOR_FLOATS(X, TILEPOD_VECTOR_REDUCE, vcpadd, Add, Pair)
TILEPOD_REDUCTIONS(TILEPOD_DECLARE)

#define TILEPOD_COMPARE_TO_REGISTER(T, name, ...) void name(const T* a, const T* b, TILEPOD_THREE_PITCHES)
#define TILEPOD_COMPARE(T, name, ...) void name(uint8_t* dst, const T* a, const T* b, TILEPOD_THREE_PITCHES)
#define TILEPOD_COMPARE_SCALAR(T, name, ...) void name(uint8_t* dst, const T* a, T scalar, TILEPOD_TWO_PITCHES)
#define TILEPOD_COMPARISON(X, types, ending, comparison)                  \
  types(X, TILEPOD_COMPARE_TO_REGISTER, vcmp_##ending, comparison) types( \
      X, TILEPOD_COMPARE, vcmpv_##ending, comparison) types(X, TILEPOD_COMPARE_SCALAR, vcmpvs_##ending, comparison)
#define TILEPOD_COMPARISONS(X)                          \
  TILEPOD_COMPARISON(X, TILEPOD_FOR_FLOATS_I32, eq, Eq) \
  TILEPOD_COMPARISON(X, TILEPOD_FOR_FLOATS, ne, Ne)     \
  TILEPOD_COMPARISON(X, TILEPOD_FOR_FLOATS, lt, Lt)     \
  TILEPOD_COMPARISON(X, TILEPOD_FOR_FLOATS, le, Le)     \
  TILEPOD_COMPARISON(X, TILEPOD_FOR_FLOATS, gt, Gt)     \
  TILEPOD_COMPARISON(X, TILEPOD_FOR_FLOATS, ge, Ge)
TILEPOD_COMPARISONS(TILEPOD_DECLARE)

/// Programs pass an integer, or an `enum class` of their own.
struct ModeArgument {
  template <typename Given>
  constexpr ModeArgument(Given mode) : value(static_cast<int>(mode)) {}

  int value;
};

#define TILEPOD_SELECT(T, name) void name(T* dst, const T* a, const void* b, TILEPOD_THREE_PITCHES, ModeArgument mode)
#define TILEPOD_SELECT_BY_REGISTER(T, name) void name(T* dst, const T* a, const void* b, TILEPOD_THREE_PITCHES)
#define TILEPOD_BROADCAST(T, name) \
  void name(T* dst, const T* src, RawField dst_block, RawField dst_repeat, RawField repeats)
#define TILEPOD_GATHER(T, name) \
  void name(T* dst, const uint32_t* offsets, uint32_t base, RawField dst_repeat, RawField repeats)
#define TILEPOD_GATHER_BLOCKS(T, name) \
  void name(T* dst, const uint32_t* offsets, uint32_t base, RawField dst_repeat, RawField dst_block, RawField repeats)
#define TILEPOD_COMPRESS(T, name)                                                                           \
  void name(T* dst, const T* a, const void* bits, RawField repeats, RawField a_block, ModeArgument pattern, \
            RawField a_repeat, RawField bits_repeat)
#define TILEPOD_SORT(T, name) void name(T* dst, const T* scores, const uint32_t* indices, RawField repeats)
/// `config` holds the repeats in bits 0 to 7, the lists in use in 8 to 11, and in 12 whether to stop when one ends.
#define TILEPOD_PACKED_MERGE(T, name) void name(T* dst, T* const* lists, uint64_t lengths, uint64_t config)
#define TILEPOD_MERGE(T, name)                                                                          \
  void name(T* dst, T* const* lists, RawField repeats, RawField first, RawField second, RawField third, \
            RawField fourth, bool stops, RawField in_use)
#define TILEPOD_TRANSPOSE(T, name) void name(T* dst, const T* src)
#define TILEPOD_REARRANGEMENTS(X)                         \
  TILEPOD_FOR_FLOATS(X, TILEPOD_SELECT, vsel)             \
  TILEPOD_FOR_FLOATS(X, TILEPOD_SELECT_BY_REGISTER, vsel) \
  TILEPOD_FOR_B16_B32(X, TILEPOD_BROADCAST, vbrcb)        \
  TILEPOD_FOR_B16_B32(X, TILEPOD_GATHER, vgather)         \
  TILEPOD_FOR_B16_B32(X, TILEPOD_GATHER_BLOCKS, vgatherb) \
  TILEPOD_FOR_B16_B32(X, TILEPOD_COMPRESS, vreducev2)     \
  TILEPOD_FOR_FLOATS(X, TILEPOD_SORT, vbitsort)           \
  TILEPOD_FOR_FLOATS(X, TILEPOD_PACKED_MERGE, vmrgsort4)  \
  TILEPOD_FOR_FLOATS(X, TILEPOD_MERGE, vmrgsort4)         \
  TILEPOD_FOR_B16(X, TILEPOD_TRANSPOSE, vtranspose)
TILEPOD_REARRANGEMENTS(TILEPOD_DECLARE)

/// A register and the next one give the 16 blocks.
void scatter_vnchwconv_b16(ub_addr8_t dst, ub_addr8_t src, RawField repeats, RawField dst_repeat, RawField src_repeat);
void scatter_vnchwconv_b32(ub_addr8_t dst, ub_addr8_t src, RawField repeats, RawField dst_repeat, RawField src_repeat);
void scatter_vnchwconv_b8(ub_addr8_t dst, ub_addr8_t src, RawField repeats, RawField dst_repeat, RawField src_repeat,
                          bool to_high_half, bool from_high_half);

}  // namespace tilepod::intrinsics
#pragma GCC visibility pop
// NOLINTEND(bugprone-macro-parentheses)
