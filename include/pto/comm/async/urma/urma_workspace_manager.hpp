// Registers ordinary device memory so that the peers of a communicator can reach it. For the 950.
#pragma once

#include "hccl/hccl_types.h"
#include "pto/comm/async/urma/urma_async_intrin.hpp"
#include "pto/common/type.hpp"
#include "tilepod/entry/workspace.hpp"

namespace pto::comm::urma {

class UrmaWorkspaceManager : public tilepod::entry::WorkspaceOwner {
 public:
  /// Every rank of the communicator calls this.
  TILEPOD_INLINE bool Init(HcclComm comm, std::uint32_t rank, std::uint32_t ranks, void* buffer, std::uint64_t bytes) {
    Finalize();
    workspace_ = tilepod::entry::create_urma_workspace(comm, rank, ranks, buffer, bytes);
    return workspace_ != nullptr;
  }

  TILEPOD_INLINE std::uint64_t PeerBaseAddr(std::uint32_t peer) const { return UrmaPeerMrBaseAddr(workspace_, peer); }
};

}  // namespace pto::comm::urma
