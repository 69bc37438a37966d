// The high-level functions of single elements. Each may be given scratch, and most a count.
#pragma once

#include "ascend_c/arithmetic.hpp"
#include "ascend_c/entries/library.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists of parameters.
namespace AscendC {

/// The four forms of a function. `types` and `operands` are in brackets, and the rest is its two sources and scalar.
#define TILEPOD_FUNCTION(name, types, operands, size, ...)                                                          \
  template <typename T, TILEPOD_LIST types>                                                                         \
  TILEPOD_INLINE void name(const LocalTensor<T>& dst, TILEPOD_LIST operands, const LocalTensor<uint8_t>& scratch,   \
                           uint32_t count) {                                                                        \
    using namespace tilepod::ascend_c;                                                                              \
    on_vector::apply(Function::name, dst, __VA_ARGS__, scratch, count);                                             \
  }                                                                                                                 \
  template <typename T, TILEPOD_LIST types>                                                                         \
  TILEPOD_INLINE void name(const LocalTensor<T>& dst, TILEPOD_LIST operands, const LocalTensor<uint8_t>& scratch) { \
    using namespace tilepod::ascend_c;                                                                              \
    on_vector::apply(Function::name, dst, __VA_ARGS__, scratch, size.GetSize());                                    \
  }                                                                                                                 \
  template <typename T, TILEPOD_LIST types>                                                                         \
  TILEPOD_INLINE void name(const LocalTensor<T>& dst, TILEPOD_LIST operands, uint32_t count) {                      \
    using namespace tilepod::ascend_c;                                                                              \
    on_vector::apply(Function::name, dst, __VA_ARGS__, kNoTensor, count);                                           \
  }                                                                                                                 \
  template <typename T, TILEPOD_LIST types>                                                                         \
  TILEPOD_INLINE void name(const LocalTensor<T>& dst, TILEPOD_LIST operands) {                                      \
    using namespace tilepod::ascend_c;                                                                              \
    on_vector::apply(Function::name, dst, __VA_ARGS__, kNoTensor, size.GetSize());                                  \
  }

#define TILEPOD_ROW(name) \
  TILEPOD_FUNCTION(name, (bool kMayChangeSource = false), (const LocalTensor<T>& src), src, src, kNoTensor, 0)
TILEPOD_FUNCTIONS_OF_ONE(TILEPOD_ROW)
#undef TILEPOD_ROW

#define TILEPOD_ROW(name)                                                                                              \
  TILEPOD_FUNCTION(name, (bool kMayChangeSource = false), (const LocalTensor<T>& a, const LocalTensor<T>& b), a, a, b, \
                   0)
TILEPOD_FUNCTIONS_OF_TWO(TILEPOD_ROW)
#undef TILEPOD_ROW

#define TILEPOD_ROW(name)                                                                                         \
  TILEPOD_FUNCTION(name, (bool kIsPrecise = false, bool kIsQuick = false), (const LocalTensor<T>& src), src, src, \
                   kNoTensor, 0)
TILEPOD_ROW(Gelu)
TILEPOD_ROW(FasterGelu)
TILEPOD_ROW(FasterGeluV2)
#undef TILEPOD_ROW

TILEPOD_FUNCTION(Power, (bool kMayChangeSource = false), (const LocalTensor<T>& base, PrimT<T> exponent), base, base,
                 kNoTensor, exponent)
TILEPOD_FUNCTION(Power, (bool kMayChangeSource = false), (PrimT<T> base, const LocalTensor<T>& exponent), exponent,
                 kNoTensor, exponent, base)
TILEPOD_FUNCTION(SwiGLU, (bool kMayChangeSource = false),
                 (const LocalTensor<T>& a, const LocalTensor<T>& b, float beta), a, a, b, beta)
#undef TILEPOD_FUNCTION

/// `Exp<T, false>` is the basic call.
template <typename T, auto kTerms, bool kMayChangeSource = false,
          std::enable_if_t<!std::is_same_v<decltype(kTerms), bool>, int> = 0>
TILEPOD_INLINE void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  using namespace tilepod::ascend_c;
  on_vector::apply(Function::Exp, dst, src, kNoTensor, 0, kNoTensor, count);
}

template <typename T, uint8_t kTerms, bool kMayChangeSource = false>
TILEPOD_INLINE void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch,
                        uint32_t count) {
  using namespace tilepod::ascend_c;
  on_vector::apply(Function::Exp, dst, src, kNoTensor, 0, scratch, count);
}

template <typename T, bool kMayChangeSource = false>
TILEPOD_INLINE void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, PrimT<T> beta) {
  using namespace tilepod::ascend_c;
  on_vector::apply(Function::Swish, dst, src, kNoTensor, beta, kNoTensor, count);
}

#define TILEPOD_ROW(name)                                                                                             \
  template <typename T, bool kMayChangeSource = false>                                                                \
  TILEPOD_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch, \
                           PrimT<T> limit, uint32_t count) {                                                          \
    using namespace tilepod::ascend_c;                                                                                \
    on_vector::apply(Function::name, dst, src, kNoTensor, limit, scratch, count);                                     \
  }                                                                                                                   \
  template <typename T, bool kMayChangeSource = false>                                                                \
  TILEPOD_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> limit, uint32_t count) {    \
    name(dst, src, LocalTensor<uint8_t>(), limit, count);                                                             \
  }
TILEPOD_ROW(ClampMax)
TILEPOD_ROW(ClampMin)
#undef TILEPOD_ROW

template <typename T, typename U, bool kMayChangeSource = false>
TILEPOD_INLINE void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, PrimT<U> scalar,
                         const LocalTensor<uint8_t>& /*scratch*/, uint32_t count) {
  Axpy(dst, src, scalar, static_cast<int32_t>(count));
}

}  // namespace AscendC
// NOLINTEND(bugprone-macro-parentheses)
