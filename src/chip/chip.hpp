// What tilepod knows about each chip.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace tilepod::chip {

inline constexpr int kTileBuffers = 7;

struct Chip {
  const char* name;
  const char* soc_name;
  bool is_a5;
  int cube_cores;
  int vector_cores;
  std::uint64_t memory_bytes;
  std::array<std::uint32_t, kTileBuffers> buffer_bytes;  // in the order of entry::Space
  int counter_tick_ns;
};

/// The default chip comes first.
std::span<const Chip> all_chips();

/// Ignores case. Throws std::invalid_argument, listing the known chips.
const Chip& chip_named(std::string_view name);

}  // namespace tilepod::chip
