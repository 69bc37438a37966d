// The Philox4x32 generator of Salmon, Moraes, Dror and Shaw.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tilepod::simd {

/// Four words for each value of the counter, which counts up from its first and lowest word.
void philox(std::uint32_t* dst, std::size_t count, const std::uint32_t* key, const std::uint32_t* counter, int rounds);

}  // namespace tilepod::simd
