// Maps C++ types to the runtime's element types.
#pragma once

#include <type_traits>

#include "tilepod/half.hpp"
#include "tilepod/isa/element.hpp"

namespace tilepod {

template <typename T, typename... Choices>
inline constexpr bool kIsOneOf = (std::is_same_v<std::remove_cv_t<T>, Choices> || ...);

struct UnsupportedByte {
  std::uint8_t bits;
};

template <typename T>
constexpr ElementType element_of() {
  static_assert(!std::is_base_of_v<UnsupportedByte, T>, "tilepod does not support floats of 8 and 4 bits");
  static_assert(
      std::is_integral_v<T> || kIsOneOf<T, Half, BFloat16, float, Int4Pair> || std::is_base_of_v<UnsupportedByte, T>,
      "An element must be half, bfloat16_t, float or an integer of 8 to 64 bits");
  if (kIsOneOf<T, Half>) return ElementType::F16;
  if (kIsOneOf<T, BFloat16>) return ElementType::BF16;
  if (kIsOneOf<T, float>) return ElementType::F32;
  if (sizeof(T) == 1) return std::is_signed_v<T> ? ElementType::I8 : ElementType::U8;
  if (sizeof(T) == 2) return std::is_signed_v<T> ? ElementType::I16 : ElementType::U16;
  if (sizeof(T) == 4) return std::is_signed_v<T> ? ElementType::I32 : ElementType::U32;
  return std::is_signed_v<T> ? ElementType::I64 : ElementType::U64;
}

template <typename T>
using BitsOf = std::conditional_t<sizeof(T) <= 2, std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>,
                                  std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;

template <typename T>
constexpr std::uint64_t bits_of_element(T value) {
  return __builtin_bit_cast(BitsOf<T>, value);
}

template <typename T>
inline constexpr bool kHasAtomicAdd = kIsOneOf<T, std::int8_t, std::int16_t, std::int32_t, Half, BFloat16, float>;

}  // namespace tilepod
