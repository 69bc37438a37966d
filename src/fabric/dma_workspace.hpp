// What the workspace managers put in global memory for the async instructions.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace tilepod::fabric {

inline constexpr int kMaxRanksInCommunicator = 128;

struct SdmaWorkspace {
  static constexpr std::uint64_t kTag = 0x414d4453'646f7074;
  static constexpr std::size_t kBytes = 40 << 10;
  static constexpr std::uint32_t kQueues = 48;

  std::uint64_t tag = kTag;
  std::array<std::atomic<std::uint64_t>, kQueues> posts{};  // for each group of queues
};

struct UrmaWorkspace {
  static constexpr std::uint64_t kTag = 0x414d5255'646f7074;

  std::uint64_t tag = kTag;
  std::uint32_t ranks = 0;
  std::array<std::byte*, kMaxRanksInCommunicator> buffers{};
  std::array<std::atomic<std::uint32_t>, kMaxRanksInCommunicator> posts{};  // for each peer
};

}  // namespace tilepod::fabric
