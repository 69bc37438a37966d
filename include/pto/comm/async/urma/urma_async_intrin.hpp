// Addresses of the memory that peers have registered for URMA.
#pragma once

#include "tilepod/front/comm.hpp"
#include "tilepod/language.hpp"

namespace pto::comm::urma {

TILEPOD_INLINE std::uint64_t UrmaPeerMrBaseAddr(const void* workspace, std::uint32_t peer) {
  return tilepod::front::urma_peer_base(workspace, peer);
}

}  // namespace pto::comm::urma
