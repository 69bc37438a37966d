// Hashing that gives the same on every platform, for seeds and keys.
#pragma once

#include <cstdint>

namespace tilepod::events {

/// Spreads every bit of the input over the output (SplitMix64's finaliser).
constexpr std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

template <typename... Parts>
constexpr std::uint64_t key_of(Parts... parts) {
  std::uint64_t key = 0;
  ((key = mix(key + static_cast<std::uint64_t>(parts) + 1)), ...);
  return key;
}

}  // namespace tilepod::events
