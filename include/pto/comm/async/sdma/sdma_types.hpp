// Settings and limits of the SDMA engine.
#pragma once

#include <cstdint>

namespace pto::comm::sdma {

constexpr std::uint32_t UB_ALIGN_SIZE = 256;
constexpr std::uint64_t kDefaultSdmaBlockBytes = 1024 * 1024;
constexpr std::uint32_t kSdmaMaxChannel = 48;
constexpr std::uint32_t kSdmaMinTransferBytes = 64;
constexpr std::uint32_t kAutoChannelGroupIdx = UINT32_MAX;

struct SdmaBaseConfig {
  std::uint64_t block_bytes;
  std::uint64_t comm_block_offset;
  std::uint32_t queue_num;
};

}  // namespace pto::comm::sdma
