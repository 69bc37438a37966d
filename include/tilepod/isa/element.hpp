// Element types and rounding modes, as both the instruction templates and the runtime name them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tilepod {

enum class ElementType : std::uint8_t { I8, U8, I16, U16, I32, U32, I64, U64, F16, BF16, F32 };

/// Outside the function, where g++ would build the table on the stack at each call.
inline constexpr std::uint8_t kElementBytes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4};

constexpr std::size_t size_of(ElementType type) { return kElementBytes[static_cast<int>(type)]; }

/// The same, for arithmetic on pitches.
constexpr std::int64_t bytes_of(ElementType type) { return static_cast<std::int64_t>(size_of(type)); }

constexpr const char* name_of(ElementType type) {
  constexpr const char* kNames[] = {"int8_t",  "uint8_t",  "int16_t", "uint16_t",   "int32_t", "uint32_t",
                                    "int64_t", "uint64_t", "half",    "bfloat16_t", "float"};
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
