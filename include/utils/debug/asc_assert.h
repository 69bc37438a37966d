// An assertion for kernels, which may have a format and its values after the condition.
#pragma once

#include <assert.h>

#include "ascend_c/borrowed.hpp"

#define ascendc_assert(condition, ...)                                      \
  ((condition) ? void()                                                     \
               : (::tilepod_in_macros::ascend_c::print_if_any(__VA_ARGS__), \
                  ::tilepod_in_macros::intrinsics::trap_with("the assertion `" #condition "` failed")))

/// These two are for the vendor's debug builds.
#define ASCENDC_ASSERT(...)
#define ASCENDC_DEBUG_ASSERT(...)

namespace tilepod::ascend_c {

template <typename... Values>
TILEPOD_INLINE void print_if_any(Values... format_and_values) {
  if constexpr (sizeof...(Values) > 0) AscendC::printf(format_and_values...);
}

}  // namespace tilepod::ascend_c
