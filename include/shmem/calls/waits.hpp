// Signals, and waiting for words that peers write. Where a kernel gets a result back, a host passes a place for it.
#pragma once

#include "shmem/entries.hpp"

TILEPOD_INLINE void aclshmemx_signal_op(int32_t* word, int32_t value, int operation, int pe) {
  tilepod::shmem::send_signal({"aclshmemx_signal_op", false}, {word, value, operation, pe});
}

TILEPOD_INLINE void aclshmemx_signal_op_on_stream(int32_t* word, int32_t value, int operation, int pe,
                                                  aclrtStream stream) {
  tilepod::shmem::send_signal({"aclshmemx_signal_op_on_stream", false, true, stream}, {word, value, operation, pe});
}

TILEPOD_INLINE int32_t aclshmem_signal_wait_until(const int32_t* word, int comparison, int32_t value) {
  return tilepod::shmem::await_signal({"aclshmem_signal_wait_until", true}, word, comparison, value);
}

TILEPOD_INLINE void aclshmemx_signal_wait_until_on_stream(const int32_t* word, int comparison, int32_t value,
                                                          aclrtStream stream) {
  tilepod::shmem::await_signal({"aclshmemx_signal_wait_until_on_stream", false, true, stream}, word, comparison, value);
}

namespace tilepod::shmem {

/// `values` is null, or takes the place of `value`.
template <typename T>
TILEPOD_INLINE size_t compare_words(Invocation how, Condition::Needs needs, const T* words, size_t count,
                                    size_t* indices, const int* left_out, int comparison, T value, const T* values) {
  return compare(how,
                 {needs, words, element_of<T>(), count, left_out, comparison, bits_of_element(value), values, indices});
}

template <typename Result>
TILEPOD_INLINE Result pass_on(size_t result, Result* place) {
  if (place != nullptr) *place = static_cast<Result>(result);
  return static_cast<Result>(result);
}

}  // namespace tilepod::shmem

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
/// The rest are the arguments `value` and `values` of compare_words.
#define TILEPOD_SHMEM_COMPARE(name, suffix, waits, T, Compared, ...)                                               \
  TILEPOD_INLINE int name##_all##suffix(const T* words, size_t count, const int* left_out, int comparison,         \
                                        Compared compared, int* passes = nullptr) {                                \
    using namespace tilepod::shmem;                                                                                \
    return pass_on(compare_words<T>({#name "_all" #suffix, waits}, Condition::Needs::All, words, count, nullptr,   \
                                    left_out, comparison, __VA_ARGS__),                                            \
                   passes);                                                                                        \
  }                                                                                                                \
  TILEPOD_INLINE size_t name##_any##suffix(const T* words, size_t count, const int* left_out, int comparison,      \
                                           Compared compared, size_t* index = nullptr) {                           \
    using namespace tilepod::shmem;                                                                                \
    return pass_on(compare_words<T>({#name "_any" #suffix, waits}, Condition::Needs::Any, words, count, nullptr,   \
                                    left_out, comparison, __VA_ARGS__),                                            \
                   index);                                                                                         \
  }                                                                                                                \
  TILEPOD_INLINE size_t name##_some##suffix(const T* words, size_t count, size_t* indices, const int* left_out,    \
                                            int comparison, Compared compared, size_t* passed = nullptr) {         \
    using namespace tilepod::shmem;                                                                                \
    return pass_on(compare_words<T>({#name "_some" #suffix, waits}, Condition::Needs::Some, words, count, indices, \
                                    left_out, comparison, __VA_ARGS__),                                            \
                   passed);                                                                                        \
  }

#define TILEPOD_SHMEM_COMPARISONS(name, waits, T)                                                                 \
  TILEPOD_INLINE int name(const T* word, int comparison, T value, int* passes = nullptr) {                        \
    using namespace tilepod::shmem;                                                                               \
    return pass_on(compare_words<T>({#name, waits}, Condition::Needs::All, word, 1, nullptr, nullptr, comparison, \
                                    value, nullptr),                                                              \
                   passes);                                                                                       \
  }                                                                                                               \
  TILEPOD_SHMEM_COMPARE(name, , waits, T, T, compared, nullptr)                                                   \
  TILEPOD_SHMEM_COMPARE(name, _vector, waits, T, const T*, T{}, compared)

#define TILEPOD_ROW(name, T)                                                                                         \
  TILEPOD_SHMEM_COMPARISONS(aclshmem_##name##_wait_until, true, T)                                                   \
  TILEPOD_SHMEM_COMPARISONS(aclshmem_##name##_test, false, T)                                                        \
  TILEPOD_INLINE void aclshmem_##name##_wait(const T* word, T unwanted) {                                            \
    tilepod::shmem::compare_words<T>({"aclshmem_" #name "_wait", true}, tilepod::shmem::Condition::Needs::All, word, \
                                     1, nullptr, nullptr, ACLSHMEM_CMP_NE, unwanted, nullptr);                       \
  }
TILEPOD_SHMEM_FOR_WORDS(TILEPOD_ROW)
#undef TILEPOD_ROW
// NOLINTEND(bugprone-macro-parentheses)
