// Element types and rounding modes, as both the instruction templates and the runtime name them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tilepod {

// clang-format off
enum class ElementType : std::uint8_t {
  I8, U8, I16, U16, I32, U32, I64, U64, F16, BF16, F32,
  // The 950's small floats, which are only moved, converted and multiplied. The last two are pairs in a byte.
  F8E4M3, F8E5M2, HiF8, F8E8M0, F4E2M1, F4E1M2,
};
// clang-format on

constexpr bool is_byte_float(ElementType type) { return type > ElementType::F32; }
/// The first of a pair has the low bits.
constexpr bool is_pair(ElementType type) { return type >= ElementType::F4E2M1; }

/// Outside the function, where g++ would build the table on the stack at each call.
inline constexpr std::uint8_t kElementBytes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 1, 1, 1, 1, 1, 1};

constexpr std::size_t size_of(ElementType type) { return kElementBytes[static_cast<int>(type)]; }

/// The same, for arithmetic on pitches.
constexpr std::int64_t bytes_of(ElementType type) { return static_cast<std::int64_t>(size_of(type)); }

constexpr const char* name_of(ElementType type) {
  constexpr const char* kNames[] = {"int8_t",          "uint8_t",        "int16_t",       "uint16_t",   "int32_t",
                                    "uint32_t",        "int64_t",        "uint64_t",      "half",       "bfloat16_t",
                                    "float",           "float8_e4m3_t",  "float8_e5m2_t", "hifloat8_t", "float8_e8m0_t",
                                    "float4_e2m1x2_t", "float4_e1m2x2_t"};
  return kNames[static_cast<int>(type)];
}

/// The storage of int4b_t: two 4-bit integers, the first in the low bits. To the runtime it is a byte.
struct Int4Pair {
  Int4Pair() = default;
  constexpr Int4Pair(int both) : bits(static_cast<std::uint8_t>(both)) {}

  std::uint8_t bits;
};

enum class Rounding : std::uint8_t { NearestEven, NearestAway, Floor, Ceil, Truncate, Odd };

}  // namespace tilepod
