// Reads the windows from a communicator's record in device memory.
#pragma once

#include "tilepod/ops/device.hpp"
#include "tilepod/ops/records.hpp"
#include "tilepod/ops/window_request.hpp"

namespace tilepod::ops::internal {

struct Context {
  Peers peers;
  HostLayout hosts;
};

inline Context open_context(HcclComm comm, aclrtStream stream) {
  WindowRequest tiling;
  void* address = nullptr;
  uint32_t ranks = 0;
  check(HcclGetRankSize(comm, &ranks), "HcclGetRankSize");
  if (ranks > kMaxRanks) refuse("a team has up to ", kMaxRanks, " ranks, not ", ranks);
  check(HcclGetCommName(comm, tiling.group), "HcclGetCommName");
  check(HcclAllocComResourceByTiling(comm, stream, &tiling, &address), "HcclAllocComResourceByTiling");
  const MeshRecord mesh = download(static_cast<const MeshRecord*>(address), 1).front();
  Context context{{mesh.head.rank, mesh.head.ranks, mesh.head.window_bytes, {}}, mesh.hosts};
  Peers& peers = context.peers;
  if (peers.ranks != static_cast<int32_t>(ranks)) refuse("the ", ranks, " ranks are not connected as a mesh");
  if (ranks <= kMaxRanksInMesh) {
    for (int peer = 0; peer < peers.ranks; ++peer) peers.windows[peer] = mesh.windows[0][peer];
    return context;
  }
  const RingRecord ring = download(static_cast<const RingRecord*>(address), 1).front();
  context.hosts = ring.hosts;
  for (int peer = 0; peer < peers.ranks; ++peer)
    peers.windows[peer] = peer == peers.rank ? ring.own_window : download(ring.links[peer].on_device, 1).front().window;
  return context;
}

}  // namespace tilepod::ops::internal
