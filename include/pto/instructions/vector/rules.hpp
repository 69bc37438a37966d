// What every vector instruction checks at compile time, and how it then reaches the runtime.
#pragma once

#include "pto/common/event.hpp"
#include "pto/common/pto_tile.hpp"
#include "pto/instructions/vector/strict.hpp"

#define TILEPOD_TYPES_I32 int32_t
#define TILEPOD_TYPES_FLOAT float
#define TILEPOD_TYPES_WORDS int32_t, uint32_t
#define TILEPOD_TYPES_I8_I16 int8_t, int16_t
#define TILEPOD_TYPES_FLOATS half, float
#define TILEPOD_TYPES_ALL_FLOATS half, bfloat16_t, float
#define TILEPOD_TYPES_I32_FLOAT int32_t, float
#define TILEPOD_TYPES_I16_FLOATS int16_t, half, float
#define TILEPOD_TYPES_I32_FLOATS int32_t, half, float
#define TILEPOD_TYPES_UNSIGNED uint16_t, uint32_t, half, float
#define TILEPOD_TYPES_SIGNED int16_t, int32_t, half, float
#define TILEPOD_TYPES_SIGNED_I8 int8_t, TILEPOD_TYPES_SIGNED
#define TILEPOD_TYPES_SIGNED_U16 uint16_t, TILEPOD_TYPES_SIGNED
#define TILEPOD_TYPES_SIGNED_B64 TILEPOD_TYPES_SIGNED, int64_t, uint64_t
#define TILEPOD_TYPES_SIGNED_B8_B64 int8_t, uint8_t, TILEPOD_TYPES_SIGNED_B64
#define TILEPOD_TYPES_WIDE_INTS int16_t, uint16_t, int32_t, uint32_t
#define TILEPOD_TYPES_INTS int8_t, uint8_t, TILEPOD_TYPES_WIDE_INTS
#define TILEPOD_TYPES_ALL_INTS TILEPOD_TYPES_INTS, int64_t, uint64_t
#define TILEPOD_TYPES_INTS_B16 TILEPOD_TYPES_INTS, half, bfloat16_t
#define TILEPOD_TYPES_INTS_FLOAT TILEPOD_TYPES_INTS, float
#define TILEPOD_TYPES_INTS_FLOATS TILEPOD_TYPES_INTS, half, float
#define TILEPOD_TYPES_NO_BFLOAT TILEPOD_TYPES_WIDE_INTS, half, float
#define TILEPOD_TYPES_DIVISIBLE TILEPOD_TYPES_WIDE_INTS, int64_t, uint64_t, half, float
#define TILEPOD_TYPES_B16_B32 TILEPOD_TYPES_WIDE_INTS, TILEPOD_TYPES_ALL_FLOATS
#define TILEPOD_TYPES_NO_BYTES TILEPOD_TYPES_WIDE_INTS, int64_t, uint64_t, TILEPOD_TYPES_ALL_FLOATS
#define TILEPOD_TYPES_UP_TO_B32 TILEPOD_TYPES_INTS, TILEPOD_TYPES_ALL_FLOATS
#define TILEPOD_TYPES_ALL TILEPOD_TYPES_ALL_INTS, TILEPOD_TYPES_ALL_FLOATS
#define TILEPOD_TYPES_B8_FLOATS float8_e4m3_t, float8_e5m2_t, hifloat8_t
#define TILEPOD_TYPES_B8_FLOATS_TOO TILEPOD_TYPES_UP_TO_B32, TILEPOD_TYPES_B8_FLOATS
#define TILEPOD_TYPES_ALL_B8_FLOATS TILEPOD_TYPES_ALL, TILEPOD_TYPES_B8_FLOATS
#define TILEPOD_TYPES_MOVABLE TILEPOD_TYPES_B8_FLOATS_TOO, float8_e8m0_t, float4_e2m1x2_t, float4_e1m2x2_t

namespace pto::pto_detail {

using tilepod::front::VectorOp;

template <typename... Tiles>
inline constexpr bool kArePlain = ((Tiles::Loc == TileType::Vec && !Tiles::isBoxedLayout) && ...);
template <typename... Tiles>
inline constexpr bool kAreRows = ((Tiles::Loc == TileType::Vec && kIsND<Tiles>)&&...);
template <typename... Tiles>
inline constexpr bool kHoldIndices = (tilepod::kIsOneOf<typename Tiles::DType, TILEPOD_TYPES_WIDE_INTS> && ...);

template <typename A, typename B>
inline constexpr bool kSameElementSize = sizeof(typename A::DType) == sizeof(typename B::DType);

/// An instruction with a scalar takes a column-major tile of one column for the row that its bytes are.
template <typename T>
TILEPOD_INLINE decltype(auto) lying(const T& tile) {
  if constexpr (kIsDN<T> && T::Cols == 1) {
    Tile<T::Loc, typename T::DType, 1, T::Rows, BLayout::RowMajor, 1, DYNAMIC> row(tile.GetValidRow());
    row.alias(tile, 0);
    return row;
  } else {
    return (tile);
  }
}
template <typename T>
using Lying = std::decay_t<decltype(lying(std::declval<T>()))>;

// Each instruction has its own checks, so that the messages can name it. The first checks that tiles share a type that
// the instruction takes, and the second that they are row-major Vec tiles too.
#define TILEPOD_RULES_WITH(name, chip, ...)                                                                   \
  template <typename First, typename... Others>                                                               \
  constexpr void check_elements_of_##name() {                                                                 \
    static_assert(tilepod::kIsOneOf<typename First::DType, __VA_ARGS__>,                                      \
                  #name " on the " chip " takes these element types: " #__VA_ARGS__);                         \
    static_assert((kSameElement<First, Others> && ...), #name ": the tiles must have the same element type"); \
  }                                                                                                           \
  template <typename... Tiles>                                                                                \
  constexpr void check_rows_of_##name() {                                                                     \
    check_elements_of_##name<Tiles...>();                                                                     \
    static_assert(kAreRows<Tiles...>, #name " takes row-major Vec tiles");                                    \
  }
#define TILEPOD_RULES_EXPANDING(name, chip, types) TILEPOD_RULES_WITH(name, chip, types)
#ifdef PTO_NPU_ARCH_A5
#define TILEPOD_RULES(name, pipe, form, a3, a5, action) TILEPOD_RULES_EXPANDING(name, "950", TILEPOD_TYPES_##a5)
#else
#define TILEPOD_RULES(name, pipe, form, a3, a5, action) TILEPOD_RULES_EXPANDING(name, "910", TILEPOD_TYPES_##a3)
#endif
TILEPOD_VECTOR_INSTRUCTIONS(TILEPOD_RULES)
#undef TILEPOD_RULES
#undef TILEPOD_RULES_EXPANDING
#undef TILEPOD_RULES_WITH

struct ScalarBytes {
  constexpr ScalarBytes(std::nullptr_t /*none*/ = nullptr) {}
  template <typename T>
  constexpr ScalarBytes(const T* value) : data(value), count(sizeof *value) {}

  const void* data = nullptr;
  std::uint8_t count = 0;
};

/// An instruction's arguments other than tiles.
struct Extras {
  ScalarBytes scalar = {};
  int flags = 0;
  int mode = 0;
};

template <VectorOp kOp, typename... Tiles>
TILEPOD_INLINE RecordEvent issue(Extras extras, const Tiles&... tiles) {
  if constexpr (kIsStrict) check_vector_strictly<kOp, Tiles...>();
  const tilepod::front::TileRef described[] = {tiles.describe()...};
  tilepod::front::run_vector_instruction({kOp, sizeof...(Tiles), static_cast<std::uint8_t>(extras.flags),
                                          static_cast<std::uint8_t>(extras.mode), extras.scalar.count},
                                         described, extras.scalar.data);
  return {};
}

inline constexpr Extras kWithTmp = {nullptr, tilepod::front::kHasTmp};

}  // namespace pto::pto_detail

#define TILEPOD_ISSUE(name, ...) \
  (TSYNC(events...), ::pto::pto_detail::issue<::tilepod::front::VectorOp::name>(__VA_ARGS__))
