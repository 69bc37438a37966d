// The parts of elementwise arithmetic that use no vectors, and so are compiled once.
#pragma once

#include <cstring>

#include "simd/elementwise.hpp"

namespace tilepod::simd {

constexpr bool is_floating(ElementType type) { return type >= ElementType::F16; }

/// The element at `from`, repeated to fill 64 bits.
inline std::uint64_t repeated_bits(const void* from, std::size_t bytes) {
  const auto repeat = [from](auto element) -> std::uint64_t {
    std::memcpy(&element, from, sizeof element);
    return element * (~std::uint64_t{0} / static_cast<decltype(element)>(-1));
  };
  if (bytes == 4) return repeat(std::uint32_t{});
  if (bytes == 2) return repeat(std::uint16_t{});
  return bytes == 1 ? repeat(std::uint8_t{}) : repeat(std::uint64_t{});
}

/// As binary, for Div, Rem, Fmod and Pow, which CPUs have no vector instructions for.
void binary_by_element(BinaryOp op, ElementType type, Extent extent, Output dst, Input a, Input b);

}  // namespace tilepod::simd
