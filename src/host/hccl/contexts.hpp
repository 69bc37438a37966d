// The records from which kernels learn a communicator's windows. Programs declare their own types for them.
#pragma once

#include <span>

#include "fabric/dma_workspace.hpp"
#include "tilepod/ops/parts/peers.hpp"

namespace tilepod::host {

struct RankWindows {
  std::byte* in;
  std::byte* out;
  std::byte* for_status;
};

inline constexpr std::uint64_t kStatusWindowBytes = 1 << 20;

struct ContextHead {
  std::uint64_t workspace;
  std::uint64_t workspace_bytes;
  std::uint32_t rank;
  std::uint32_t ranks;
  std::uint64_t window_bytes;
};

/// PTO programs take each list of windows for 64 long, and Ascend C for 32. With up to 32 ranks it suits both.
struct MeshContext {
  MeshContext(const ContextHead& facts, std::span<const RankWindows> by_rank, ops::internal::HostLayout layout);

  ContextHead head;
  std::array<std::array<std::byte*, ops::internal::kMaxRanksInMesh>, 2> windows{};
  ops::internal::HostLayout hosts;
  std::array<std::byte, 7856> for_roce{};  // zeros, which say that there is none
};
static_assert(sizeof(MeshContext) == 8928);

/// What the 910C's kernels know as HcclOpResParam. It is the only record of a group that is too large for a mesh.
struct RingContext {
  struct Peer {
    std::uint32_t rank;
    std::uint32_t rank_in_world;
    RankWindows windows;
    std::array<std::uint64_t, 4> unused;
  };
  struct Link {
    const Peer* on_host;
    const Peer* on_device;
  };

  RingContext(const ContextHead& facts, std::span<const RankWindows> by_rank, ops::internal::HostLayout layout);

  ContextHead head;
  std::byte* own_in;
  std::byte* own_out;
  std::array<char, 128> name{};
  std::uint64_t status_bytes = kStatusWindowBytes;
  std::byte* own_for_status;
  ops::internal::HostLayout hosts;
  std::array<std::byte, 2772> unused{};
  std::uint32_t link_count;
  std::array<Link, fabric::kMaxRanksInCommunicator> links{};
  std::array<Peer, fabric::kMaxRanksInCommunicator> peers{};
};
static_assert(offsetof(RingContext, links) == 2984);

}  // namespace tilepod::host
