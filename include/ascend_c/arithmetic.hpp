// Arithmetic and conversions on the vector unit. Each call takes a count, or a mask, repeats and pitches.
#pragma once

#include "ascend_c/tensors.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists of parameters.
#define TILEPOD_LIST(...) __VA_ARGS__

/// Both forms of a call. `types` and `operands` are in brackets; the runtime's `entry` gets the arguments that follow.
#define TILEPOD_VECTOR_CALL(name, types, operands, Pitches, entry, ...)                          \
  template <TILEPOD_LIST types, bool kSetsMask = true>                                           \
  TILEPOD_INLINE void name(TILEPOD_LIST operands, int32_t count) {                               \
    using namespace tilepod::ascend_c;                                                           \
    on_vector::entry(__VA_ARGS__, counted<kSetsMask>(count), {});                                \
  }                                                                                              \
  template <TILEPOD_LIST types, bool kSetsMask = true>                                           \
  TILEPOD_INLINE void name(TILEPOD_LIST operands, tilepod::ascend_c::Mask mask, int32_t repeats, \
                           const Pitches& pitches) {                                             \
    using namespace tilepod::ascend_c;                                                           \
    on_vector::entry(__VA_ARGS__, mask.in<kSetsMask>(repeats), pitches);                         \
  }

namespace tilepod::ascend_c {

/// The bits of a scalar of any type, once converted to the element type.
template <typename T>
constexpr uint64_t bits_as(AscendC::PrimT<T> scalar) {
  return bits_of_element(scalar);
}

}  // namespace tilepod::ascend_c

namespace AscendC {

#define TILEPOD_UNARY(name)                                                                                          \
  TILEPOD_VECTOR_CALL(name, (typename T), (const LocalTensor<T>& dst, const LocalTensor<T>& src), UnaryRepeatParams, \
                      calculate, Calculation::name, dst, src, kNoTensor, 0)
TILEPOD_UNARY(Abs)
TILEPOD_UNARY(Exp)
TILEPOD_UNARY(Ln)
TILEPOD_UNARY(Reciprocal)
TILEPOD_UNARY(Sqrt)
TILEPOD_UNARY(Rsqrt)
TILEPOD_UNARY(Relu)
TILEPOD_UNARY(Not)
#undef TILEPOD_UNARY

#define TILEPOD_BINARY(name, calculation)                                                            \
  TILEPOD_VECTOR_CALL(name, (typename T),                                                            \
                      (const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b), \
                      BinaryRepeatParams, calculate, Calculation::calculation, dst, a, b, 0)
TILEPOD_BINARY(Add, Add)
TILEPOD_BINARY(Sub, Sub)
TILEPOD_BINARY(Mul, Mul)
TILEPOD_BINARY(Div, Div)
TILEPOD_BINARY(Max, Max)
TILEPOD_BINARY(Min, Min)
TILEPOD_BINARY(And, And)
TILEPOD_BINARY(Or, Or)
TILEPOD_BINARY(AddRelu, AddRelu)
TILEPOD_BINARY(SubRelu, SubRelu)
TILEPOD_BINARY(FusedMulAdd, FusedMulAdd)
TILEPOD_BINARY(MulAddRelu, MulAddRelu)
TILEPOD_BINARY(FusedMulAddRelu, MulAddRelu)
#undef TILEPOD_BINARY

#define TILEPOD_CONVERTING(name, ...)                                                                \
  TILEPOD_VECTOR_CALL(name, (typename T, typename U),                                                \
                      (const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<U>& b), \
                      BinaryRepeatParams, __VA_ARGS__)
TILEPOD_CONVERTING(MulAddDst, calculate, Calculation::MulAddDst, dst, a, b, 0)
TILEPOD_CONVERTING(AddReluCast, calculate, Calculation::AddReluCast, dst, a, b, 0)
TILEPOD_CONVERTING(SubReluCast, calculate, Calculation::SubReluCast, dst, a, b, 0)
TILEPOD_CONVERTING(MulCast, calculate, Calculation::MulCast, dst, a, b, 0)
TILEPOD_CONVERTING(AddDeqRelu, add_and_dequantise, dst, a, b)
#undef TILEPOD_CONVERTING

template <bool kSetsMask>
TILEPOD_INLINE void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<int32_t>& a,
                               const LocalTensor<int32_t>& b, tilepod::ascend_c::Mask mask, int32_t repeats,
                               const BinaryRepeatParams& pitches) {
  AddDeqRelu<half, int32_t, kSetsMask>(dst, a, b, mask, repeats, pitches);
}

#define TILEPOD_WITH_SCALAR(name)                                                                                  \
  TILEPOD_VECTOR_CALL(name, (typename T), (const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> scalar), \
                      UnaryRepeatParams, calculate, Calculation::name, dst, src, kNoTensor, bits_as<T>(scalar))
TILEPOD_WITH_SCALAR(Adds)
TILEPOD_WITH_SCALAR(Muls)
TILEPOD_WITH_SCALAR(Maxs)
TILEPOD_WITH_SCALAR(Mins)
TILEPOD_WITH_SCALAR(LeakyRelu)
TILEPOD_WITH_SCALAR(ShiftLeft)
TILEPOD_WITH_SCALAR(ShiftRight)
#undef TILEPOD_WITH_SCALAR

template <typename T, bool kSetsMask = true>
TILEPOD_INLINE void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> scalar,
                               tilepod::ascend_c::Mask mask, int32_t repeats, const UnaryRepeatParams& pitches,
                               bool rounds) {
  using namespace tilepod::ascend_c;
  on_vector::calculate(rounds && std::is_signed_v<PrimT<T>> ? Calculation::RoundingShiftRight : Calculation::ShiftRight,
                       dst, src, kNoTensor, bits_as<T>(scalar), mask.in<kSetsMask>(repeats), pitches);
}

TILEPOD_VECTOR_CALL(Axpy, (typename T, typename U),
                    (const LocalTensor<T>& dst, const LocalTensor<U>& src, PrimT<U> scalar), UnaryRepeatParams,
                    calculate, Calculation::Axpy, dst, src, kNoTensor, bits_as<U>(scalar))

TILEPOD_VECTOR_CALL(Cast, (typename T, typename U),
                    (const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode rounding), UnaryRepeatParams, cast,
                    dst, src, rounding)

#define TILEPOD_DEQUANTISING(name)                                                                                     \
  template <typename T, typename U, bool kHasTable = true, bool kToHighHalf = true>                                    \
  TILEPOD_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count) {                     \
    tilepod::ascend_c::on_vector::dequantise(dst, src, kHasTable, kToHighHalf, tilepod::ascend_c::counted(count), {}); \
  }                                                                                                                    \
  template <typename T, typename U, bool kSetsMask = true, bool kHasTable = true, bool kToHighHalf = true>             \
  TILEPOD_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<U>& src, tilepod::ascend_c::Mask mask,         \
                           int32_t repeats, const UnaryRepeatParams& pitches) {                                        \
    tilepod::ascend_c::on_vector::dequantise(dst, src, kHasTable, kToHighHalf, mask.in<kSetsMask>(repeats), pitches);  \
  }
TILEPOD_DEQUANTISING(CastDequant)
TILEPOD_DEQUANTISING(CastDeq)
#undef TILEPOD_DEQUANTISING

template <typename T, bool kSetsMask = true>
TILEPOD_INLINE void Duplicate(const LocalTensor<T>& dst, PrimT<T> scalar, int32_t count) {
  using namespace tilepod::ascend_c;
  on_vector::calculate(Calculation::Duplicate, dst, kNoTensor, kNoTensor, bits_as<T>(scalar), counted<kSetsMask>(count),
                       {});
}

template <typename T, bool kSetsMask = true>
TILEPOD_INLINE void Duplicate(const LocalTensor<T>& dst, PrimT<T> scalar, tilepod::ascend_c::Mask mask, int32_t repeats,
                              uint16_t block_pitch, uint8_t repeat_pitch) {
  using namespace tilepod::ascend_c;
  on_vector::calculate(Calculation::Duplicate, dst, kNoTensor, kNoTensor, bits_as<T>(scalar),
                       mask.in<kSetsMask>(repeats), {block_pitch, repeat_pitch});
}

template <typename T>
TILEPOD_INLINE void CreateVecIndex(const LocalTensor<T>& dst, PrimT<T> first, uint32_t count) {
  tilepod::ascend_c::on_vector::number_elements(dst, first, tilepod::ascend_c::counted(count), {});
}

template <typename T>
TILEPOD_INLINE void CreateVecIndex(const LocalTensor<T>& dst, PrimT<T> first, tilepod::ascend_c::Mask mask,
                                   int32_t repeats, uint16_t block_pitch, uint8_t repeat_pitch) {
  tilepod::ascend_c::on_vector::number_elements(dst, first, mask.in(repeats), {block_pitch, repeat_pitch});
}

}  // namespace AscendC
// NOLINTEND(bugprone-macro-parentheses)
