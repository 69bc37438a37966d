// Calls the selected target's copy of a function that hwy/foreach_target.h compiled once per target.
#pragma once

#include <array>
#include <cstdint>

namespace tilepod::simd {

enum class Vectors : std::uint8_t { Avx512, Avx2, Sse4, Neon, Baseline };
enum class DotProducts : std::uint8_t { None, Int8, Int8AndBfloat };

struct Target {
  const char* name;
  Vectors vectors;
  DotProducts dots = DotProducts::None;
};

const Target& selected_target();

template <class Function>
Function* for_selected_target(const std::array<Function*, 5>& copies) {
  return copies[static_cast<int>(selected_target().vectors)];
}

}  // namespace tilepod::simd

/// The copies of `name`, in the order of Vectors.
#define TILEPOD_PER_TARGET(name)                                                                \
  std::array<decltype(HWY_CHOOSE_FALLBACK(name)), 5> {                                          \
    HWY_CHOOSE_AVX3(name), HWY_CHOOSE_AVX2(name), HWY_CHOOSE_SSE4(name), HWY_CHOOSE_NEON(name), \
        HWY_CHOOSE_FALLBACK(name)                                                               \
  }
