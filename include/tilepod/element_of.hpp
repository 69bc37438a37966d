// Maps C++ types to the runtime's element types.
#pragma once

#include <type_traits>

#include "tilepod/half.hpp"
#include "tilepod/isa/element.hpp"

namespace tilepod {

template <typename T, typename... Choices>
inline constexpr bool kIsOneOf = (std::is_same_v<std::remove_cv_t<T>, Choices> || ...);

/// Storage for a float of 8 bits, or for two of 4. As on the chip, the scalar unit cannot compute with one.
template <ElementType kType>
struct ByteFloat {
  static constexpr ElementType kElement = kType;

  std::uint8_t bits;
};

template <typename T>
inline constexpr bool kIsByteFloat = false;
template <ElementType kType>
inline constexpr bool kIsByteFloat<ByteFloat<kType>> = true;

template <typename T>
constexpr ElementType element_of() {
  using Plain = std::remove_cv_t<T>;
  static_assert(std::is_integral_v<T> || kIsOneOf<T, Half, BFloat16, float, Int4Pair> || kIsByteFloat<Plain>,
                "An element must be a float of 4 to 32 bits, or an integer of 4 to 64 bits");
  if constexpr (kIsByteFloat<Plain>) return Plain::kElement;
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
