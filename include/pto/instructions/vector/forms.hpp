// The signatures that several vector instructions share, and the arithmetic ones that are alone in theirs.
#pragma once

#include "pto/instructions/vector/rules.hpp"

// A signature's variable arguments lead its template parameters. Forms ending in _P put a choice of precision there.
#define TILEPOD_PRECISION auto kPrecision = 0,

#define TILEPOD_UNARY(name, ...)                                                                     \
  template <__VA_ARGS__ typename Dst, typename Src, TILEPOD_EVENTS>                                  \
  TILEPOD_INLINE RecordEvent name(Dst& dst, const Src& src, pto_detail::Operand<Events>... events) { \
    pto_detail::check_rows_of_##name<Dst, Src>();                                                    \
    return TILEPOD_ISSUE(name, {}, dst, src);                                                        \
  }

#define TILEPOD_UNARY_TMP(name, ...)                                                                                 \
  template <__VA_ARGS__ typename Dst, typename Src, typename Tmp, TILEPOD_EVENTS, pto_detail::IfTiles<Tmp> = 0>      \
  TILEPOD_INLINE RecordEvent name(Dst& dst, const Src& src, const Tmp& tmp, pto_detail::Operand<Events>... events) { \
    pto_detail::check_rows_of_##name<Dst, Src>();                                                                    \
    return TILEPOD_ISSUE(name, pto_detail::kWithTmp, dst, src, tmp);                                                 \
  }

#define TILEPOD_BINARY(name, ...)                                                                            \
  template <__VA_ARGS__ typename Dst, typename A, typename B, TILEPOD_EVENTS>                                \
  TILEPOD_INLINE RecordEvent name(Dst& dst, const A& a, const B& b, pto_detail::Operand<Events>... events) { \
    pto_detail::check_rows_of_##name<Dst, A, B>();                                                           \
    return TILEPOD_ISSUE(name, {}, dst, a, b);                                                               \
  }

#define TILEPOD_BINARY_TMP(name, ...)                                                       \
  template <__VA_ARGS__ typename Dst, typename A, typename B, typename Tmp, TILEPOD_EVENTS> \
  TILEPOD_INLINE RecordEvent name(Dst& dst, const A& a, const B& b, const Tmp& tmp,         \
                                  pto_detail::Operand<Events>... events) {                  \
    pto_detail::check_rows_of_##name<Dst, A, B>();                                          \
    return TILEPOD_ISSUE(name, pto_detail::kWithTmp, dst, a, b, tmp);                       \
  }

#define TILEPOD_SCALAR(name, ...)                                                          \
  template <__VA_ARGS__ typename Dst, typename Src, TILEPOD_EVENTS>                        \
  TILEPOD_INLINE RecordEvent name(Dst& dst, const Src& src, typename Src::DType scalar,    \
                                  pto_detail::Operand<Events>... events) {                 \
    pto_detail::check_rows_of_##name<pto_detail::Lying<Dst>, pto_detail::Lying<Src>>();    \
    return TILEPOD_ISSUE(name, {&scalar}, pto_detail::lying(dst), pto_detail::lying(src)); \
  }

#define TILEPOD_SCALAR_FIRST(name, ...)                                                         \
  template <__VA_ARGS__ typename Dst, typename Src, TILEPOD_EVENTS>                             \
  TILEPOD_INLINE RecordEvent name(Dst& dst, typename Src::DType scalar, const Src& src,         \
                                  pto_detail::Operand<Events>... events) {                      \
    pto_detail::check_rows_of_##name<pto_detail::Lying<Dst>, pto_detail::Lying<Src>>();         \
    return TILEPOD_ISSUE(name, {&scalar, tilepod::front::kScalarFirst}, pto_detail::lying(dst), \
                         pto_detail::lying(src));                                               \
  }

#define TILEPOD_SCALAR_TMP(name, ...)                                                                   \
  template <__VA_ARGS__ typename Dst, typename Src, typename Tmp, TILEPOD_EVENTS>                       \
  TILEPOD_INLINE RecordEvent name(Dst& dst, const Src& src, typename Src::DType scalar, const Tmp& tmp, \
                                  pto_detail::Operand<Events>... events) {                              \
    pto_detail::check_rows_of_##name<Dst, Src>();                                                       \
    return TILEPOD_ISSUE(name, {&scalar, tilepod::front::kHasTmp}, dst, src, tmp);                      \
  }

#define TILEPOD_CHECK_BY_ROW(name)                                                                            \
  pto_detail::check_elements_of_##name<Dst, A, B>();                                                          \
  static_assert(pto_detail::kAreRows<Dst> && pto_detail::kArePlain<A, B> && (A::isRowMajor || B::isRowMajor), \
                #name " takes row-major Vec tiles, except that the one with a value for each row may be a column")

#define TILEPOD_BY_ROW(name, ...)                                                                            \
  template <__VA_ARGS__ typename Dst, typename A, typename B, TILEPOD_EVENTS>                                \
  TILEPOD_INLINE RecordEvent name(Dst& dst, const A& a, const B& b, pto_detail::Operand<Events>... events) { \
    TILEPOD_CHECK_BY_ROW(name);                                                                              \
    return TILEPOD_ISSUE(name, {}, dst, a, b);                                                               \
  }                                                                                                          \
  template <__VA_ARGS__ typename Dst, typename A, typename B, typename Tmp, TILEPOD_EVENTS,                  \
            pto_detail::IfTiles<Tmp> = 0>                                                                    \
  TILEPOD_INLINE RecordEvent name(Dst& dst, const A& a, const B& b, const Tmp& tmp,                          \
                                  pto_detail::Operand<Events>... events) {                                   \
    TILEPOD_CHECK_BY_ROW(name);                                                                              \
    return TILEPOD_ISSUE(name, pto_detail::kWithTmp, dst, a, b, tmp);                                        \
  }

#define TILEPOD_FORM_OWN(name)
#define TILEPOD_FORM_UNARY(name) TILEPOD_UNARY(name, )
#define TILEPOD_FORM_UNARY_P(name) TILEPOD_UNARY(name, TILEPOD_PRECISION)
#define TILEPOD_FORM_UNARY_ANY_TMP_P(name) TILEPOD_FORM_UNARY_P(name) TILEPOD_UNARY_TMP(name, TILEPOD_PRECISION)
#define TILEPOD_FORM_BINARY(name) TILEPOD_BINARY(name, )
#define TILEPOD_FORM_BINARY_P(name) TILEPOD_BINARY(name, TILEPOD_PRECISION)
#define TILEPOD_FORM_BINARY_TMP(name) TILEPOD_BINARY_TMP(name, )
#define TILEPOD_FORM_BINARY_TMP_P(name) TILEPOD_BINARY_TMP(name, TILEPOD_PRECISION)
#define TILEPOD_FORM_SCALAR(name) TILEPOD_SCALAR(name, )
#define TILEPOD_FORM_SCALAR_P(name) TILEPOD_SCALAR(name, TILEPOD_PRECISION)
#define TILEPOD_FORM_SCALAR_EITHER_P(name) TILEPOD_FORM_SCALAR_P(name) TILEPOD_SCALAR_FIRST(name, TILEPOD_PRECISION)
#define TILEPOD_FORM_SCALAR_TMP(name) TILEPOD_SCALAR_TMP(name, )
#define TILEPOD_FORM_SCALAR_TMP_P(name) TILEPOD_SCALAR_TMP(name, TILEPOD_PRECISION)
#define TILEPOD_FORM_BY_ROW(name) TILEPOD_BY_ROW(name, )
#define TILEPOD_FORM_BY_ROW_P(name) TILEPOD_BY_ROW(name, TILEPOD_PRECISION)

#define TILEPOD_FORM_TERNARY(name)                                                        \
  template <typename Tile, TILEPOD_EVENTS>                                                \
  TILEPOD_INLINE RecordEvent name(Tile& dst, const Tile& a, const Tile& b, const Tile& c, \
                                  pto_detail::Operand<Events>... events) {                \
    pto_detail::check_rows_of_##name<Tile>();                                             \
    return TILEPOD_ISSUE(name, {}, dst, a, b, c);                                         \
  }

#define TILEPOD_FORM_SCALAR_TERNARY(name)                                                               \
  template <typename Tile, TILEPOD_EVENTS>                                                              \
  TILEPOD_INLINE RecordEvent name(Tile& dst, const Tile& a, typename Tile::DType scalar, const Tile& c, \
                                  pto_detail::Operand<Events>... events) {                              \
    pto_detail::check_rows_of_##name<Tile>();                                                           \
    return TILEPOD_ISSUE(name, {&scalar}, dst, a, c);                                                   \
  }

#define TILEPOD_FORM_PARTIAL_ARG(name)                                                                                 \
  template <typename Dst, typename A, typename B, typename DstIndex, typename AIndex, typename BIndex, TILEPOD_EVENTS> \
  TILEPOD_INLINE RecordEvent name(Dst& dst, const A& a, const B& b, DstIndex& dst_index, const AIndex& a_index,        \
                                  const BIndex& b_index, pto_detail::Operand<Events>... events) {                      \
    pto_detail::check_rows_of_##name<Dst, A, B>();                                                                     \
    static_assert(pto_detail::kAreRows<DstIndex, AIndex, BIndex> && pto_detail::kHoldIndices<DstIndex> &&              \
                      pto_detail::kSameElement<DstIndex, AIndex> && pto_detail::kSameElement<DstIndex, BIndex>,        \
                  #name ": the indices must be row-major Vec tiles of one integer type of 16 or 32 bits");             \
    return TILEPOD_ISSUE(name, {}, dst, a, b, dst_index, a_index, b_index);                                            \
  }

#define TILEPOD_FORM_NARROWING(name)                                                                         \
  template <typename Dst, typename A, typename B, TILEPOD_EVENTS>                                            \
  TILEPOD_INLINE RecordEvent name(Dst& dst, const A& a, const B& b, pto_detail::Operand<Events>... events) { \
    pto_detail::check_rows_of_##name<A, B>();                                                                \
    using Narrow = std::conditional_t<sizeof(typename A::DType) == 4, half, int8_t>;                         \
    static_assert(pto_detail::kAreRows<Dst> && tilepod::kIsOneOf<typename Dst::DType, Narrow>,               \
                  #name " writes a row-major Vec tile: half from float, or int8_t from half or int16_t");    \
    return TILEPOD_ISSUE(name, {}, dst, a, b);                                                               \
  }

#define TILEPOD_FORM_ROW_REDUCTION(name)                                                                             \
  template <typename Dst, typename Src, typename Tmp, TILEPOD_EVENTS>                                                \
  TILEPOD_INLINE RecordEvent name(Dst& dst, const Src& src, const Tmp& tmp, pto_detail::Operand<Events>... events) { \
    pto_detail::check_elements_of_##name<Dst, Src>();                                                                \
    static_assert(pto_detail::kAreRows<Src> && pto_detail::kArePlain<Dst> && (Dst::isRowMajor || Dst::Cols == 1),    \
                  #name " reduces a row-major Vec tile into another, or into a column-major one with one column");   \
    return TILEPOD_ISSUE(name, pto_detail::kWithTmp, dst, src, tmp);                                                 \
  }

#define TILEPOD_FORM_ARG_REDUCTION(name)                                                                              \
  template <typename Index, typename Src, typename Tmp, TILEPOD_EVENTS>                                               \
  TILEPOD_INLINE RecordEvent name(Index& index, const Src& src, const Tmp& tmp,                                       \
                                  pto_detail::Operand<Events>... events) {                                            \
    pto_detail::check_elements_of_##name<Src>();                                                                      \
    static_assert(pto_detail::kArePlain<Index, Src> && pto_detail::kHoldIndices<Index>,                               \
                  #name " takes Vec tiles without fractals, and indices of 16 or 32 bits");                           \
    return TILEPOD_ISSUE(name, pto_detail::kWithTmp, index, src, tmp);                                                \
  }                                                                                                                   \
  template <typename Value, typename Index, typename Src, typename Tmp, TILEPOD_EVENTS, pto_detail::IfTiles<Tmp> = 0> \
  TILEPOD_INLINE RecordEvent name(Value& value, Index& index, const Src& src, const Tmp& tmp,                         \
                                  pto_detail::Operand<Events>... events) {                                            \
    pto_detail::check_elements_of_##name<Src, Value>();                                                               \
    static_assert(pto_detail::kArePlain<Value, Index, Src> && pto_detail::kHoldIndices<Index>,                        \
                  #name " takes Vec tiles without fractals, and indices of 16 or 32 bits");                           \
    return TILEPOD_ISSUE(name, pto_detail::kWithTmp, value, index, src, tmp);                                         \
  }

#define TILEPOD_CHECK_PADDING(name)                                                                    \
  pto_detail::check_rows_of_##name<Dst>();                                                             \
  static_assert(pto_detail::kAreRows<Src> && pto_detail::kSameElementSize<Dst, Src>,                   \
                #name " takes row-major Vec tiles whose elements have one size");                      \
  static_assert(Dst::PadVal != PadValue::Null, #name ": the destination's type must have a PadValue"); \
  static_assert(Dst::Rows >= Src::Rows && Dst::Cols >= Src::Cols,                                      \
                #name ": the destination must be at least as large as the source")

#define TILEPOD_FORM_PADDING(name)                                                                   \
  template <typename Dst, typename Src, TILEPOD_EVENTS>                                              \
  TILEPOD_INLINE RecordEvent name(Dst& dst, const Src& src, pto_detail::Operand<Events>... events) { \
    TILEPOD_CHECK_PADDING(name);                                                                     \
    return TILEPOD_ISSUE(name, {}, dst, src);                                                        \
  }

namespace pto {

#define TILEPOD_DEFINE(name, pipe, form, ...) TILEPOD_FORM_##form(name)
TILEPOD_VECTOR_INSTRUCTIONS(TILEPOD_DEFINE)
#undef TILEPOD_DEFINE

template <typename Dst, typename Src, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TAXPY(Dst& dst, const Src& src, typename Src::DType scalar,
                                 pto_detail::Operand<Events>... events) {
  pto_detail::check_rows_of_TAXPY<Dst>();
  static_assert(pto_detail::kAreRows<Src>, "TAXPY takes row-major Vec tiles");
  static_assert(pto_detail::kSameElement<Dst, Src> ||
                    (tilepod::kIsOneOf<typename Dst::DType, float> && tilepod::kIsOneOf<typename Src::DType, half>),
                "TAXPY: the tiles must have the same element type, except that half may be added to float");
  return TILEPOD_ISSUE(TAXPY, {&scalar}, dst, src);
}

TILEPOD_UNARY(TCOLSUM, )

template <typename Dst, typename Src, typename Tmp, TILEPOD_EVENTS, pto_detail::IfTiles<Tmp> = 0>
TILEPOD_INLINE RecordEvent TCOLSUM(Dst& dst, const Src& src, const Tmp& tmp, bool in_pairs,
                                   pto_detail::Operand<Events>... events) {
  pto_detail::check_rows_of_TCOLSUM<Dst, Src>();
  return in_pairs ? TILEPOD_ISSUE(TCOLSUM, pto_detail::kWithTmp, dst, src, tmp) : TILEPOD_ISSUE(TCOLSUM, {}, dst, src);
}

template <typename Dst, typename Src, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TROWEXPAND(Dst& dst, const Src& src, pto_detail::Operand<Events>... events) {
  pto_detail::check_elements_of_TROWEXPAND<Dst, Src>();
  static_assert(pto_detail::kAreRows<Dst> && pto_detail::kArePlain<Src>,
                "TROWEXPAND writes a row-major Vec tile, from a Vec tile without fractals");
  return TILEPOD_ISSUE(TROWEXPAND, {}, dst, src);
}

}  // namespace pto
