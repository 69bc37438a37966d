#include "simd/philox.hpp"

#include <algorithm>

#include "simd/per_target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/philox.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilepod::simd::HWY_NAMESPACE {

/// The loops over lanes are left to the compiler's vectoriser, since Highway has no high half of a 32-bit product.
void philox(std::uint32_t* dst, std::size_t count, const std::uint32_t* key, const std::uint32_t* counter, int rounds) {
  constexpr std::size_t kAtOnce = 16;
  for (std::size_t first = 0; first < count; first += 4 * kAtOnce) {
    std::uint32_t words[4][kAtOnce];
    for (std::size_t lane = 0; lane < kAtOnce; ++lane) {
      std::uint64_t carry = first / 4 + lane;
      for (int word = 0; word < 4; ++word, carry >>= 32) words[word][lane] = carry += counter[word];
    }
    for (std::uint32_t round = 0; round < static_cast<std::uint32_t>(rounds); ++round) {
      const std::uint32_t keys[] = {key[0] + round * 0x9e3779b9, key[1] + round * 0xbb67ae85};
      for (std::size_t lane = 0; lane < kAtOnce; ++lane) {
        const std::uint64_t left = std::uint64_t{0xd2511f53} * words[0][lane];
        const std::uint64_t right = std::uint64_t{0xcd9e8d57} * words[2][lane];
        words[0][lane] = (right >> 32) ^ words[1][lane] ^ keys[0];
        words[1][lane] = right;
        words[2][lane] = (left >> 32) ^ words[3][lane] ^ keys[1];
        words[3][lane] = left;
      }
    }
    for (std::size_t at = 0; at < std::min(4 * kAtOnce, count - first); ++at) dst[first + at] = words[at % 4][at / 4];
  }
}

}  // namespace tilepod::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilepod::simd {

void philox(std::uint32_t* dst, std::size_t count, const std::uint32_t* key, const std::uint32_t* counter, int rounds) {
  static constexpr auto kCopies = TILEPOD_PER_TARGET(philox);
  for_selected_target(kCopies)(dst, count, key, counter, rounds);
}

}  // namespace tilepod::simd
#endif
