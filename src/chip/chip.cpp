#include "chip/chip.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <stdexcept>
#include <string>
#include <vector>

namespace tilepod::chip {
namespace {

constexpr std::uint32_t kKiB = 1024;
constexpr std::uint64_t kGiB = std::uint64_t{1} << 30;

using Buffers = std::array<std::uint32_t, kTileBuffers>;
constexpr Buffers kA2A3Buffers = {192 * kKiB, 512 * kKiB, 64 * kKiB, 64 * kKiB, 128 * kKiB, 1 * kKiB, 2 * kKiB};
constexpr Buffers kA5Buffers = {256 * kKiB, 512 * kKiB, 64 * kKiB, 64 * kKiB, 256 * kKiB, 4 * kKiB, 4 * kKiB};

constexpr Chip kChips[] = {
    {"910b1", "Ascend910B1", false, 24, 48, 64 * kGiB, kA2A3Buffers, 20},
    {"910b2", "Ascend910B2", false, 24, 48, 64 * kGiB, kA2A3Buffers, 20},
    {"910b3", "Ascend910B3", false, 20, 40, 64 * kGiB, kA2A3Buffers, 20},
    {"910b4", "Ascend910B4", false, 20, 40, 32 * kGiB, kA2A3Buffers, 20},
    {"910c", "Ascend910_9391", false, 24, 48, 64 * kGiB, kA2A3Buffers, 20},
    {"950", "Ascend950", true, 32, 64, 128 * kGiB, kA5Buffers, 1},
};

}  // namespace

std::span<const Chip> all_chips() { return kChips; }

const Chip& chip_named(std::string_view name) {
  std::vector<const char*> names;
  for (const Chip& chip : kChips) {
    if (strcasecmp(chip.name, std::string(name).c_str()) == 0) return chip;
    names.push_back(chip.name);
  }
  throw std::invalid_argument(fmt::format("unknown chip '{}'; the chips are {}", name, fmt::join(names, ", ")));
}

}  // namespace tilepod::chip
