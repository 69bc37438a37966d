// The vector unit's instructions. tilepod/front/vector_table.hpp lists them.
#pragma once

#include "pto/instructions/vector/conversions.hpp"
#include "pto/instructions/vector/fills.hpp"
#include "pto/instructions/vector/forms.hpp"
#include "pto/instructions/vector/masks.hpp"
#include "pto/instructions/vector/moves.hpp"
#include "pto/instructions/vector/print.hpp"
#include "pto/instructions/vector/quantisation.hpp"
#include "pto/instructions/vector/sorting.hpp"

namespace pto {
namespace pto_detail {

/// What TREDUCE can combine.
template <typename T>
inline constexpr bool kHasVectorArithmetic =
    kIsA5 ? tilepod::kIsOneOf<T, TILEPOD_TYPES_UP_TO_B32> : tilepod::kIsOneOf<T, TILEPOD_TYPES_SIGNED>;

}  // namespace pto_detail

// Programs also call instructions by the name of the library's inner layer.
#define TILEPOD_INNER_NAME(name, ...)                       \
  template <typename... Operands>                           \
  TILEPOD_INLINE void name##_IMPL(Operands&&... operands) { \
    name(operands...);                                      \
  }
TILEPOD_VECTOR_INSTRUCTIONS(TILEPOD_INNER_NAME)
#undef TILEPOD_INNER_NAME

}  // namespace pto
