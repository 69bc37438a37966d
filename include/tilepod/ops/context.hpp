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

inline uint64_t window_of(const MeshRecord& mesh, int peer) { return mesh.windows[0][peer]; }

inline uint64_t window_of(const RingRecord& ring, int peer) {
  return peer == ring.head.rank ? ring.own_window : download(ring.links[peer].on_device, 1).front().window;
}

template <typename Record>
Context context_in(const void* address, uint32_t ranks) {
  const Record record = download(static_cast<const Record*>(address), 1).front();
  if (record.head.ranks != static_cast<int32_t>(ranks)) refuse("the ", ranks, " ranks are not connected as a mesh");
  Context context{{record.head.rank, record.head.ranks, record.head.window_bytes, {}}, record.hosts};
  for (int peer = 0; peer < record.head.ranks; ++peer) context.peers.windows[peer] = window_of(record, peer);
  return context;
}

inline Context open_context(HcclComm comm, aclrtStream stream) {
  WindowRequest tiling;
  void* address = nullptr;
  uint32_t ranks = 0;
  check(HcclGetRankSize(comm, &ranks), "HcclGetRankSize");
  if (ranks > kMaxRanks) refuse("a team has up to ", kMaxRanks, " ranks, not ", ranks);
  check(HcclGetCommName(comm, tiling.group), "HcclGetCommName");
  check(HcclAllocComResourceByTiling(comm, stream, &tiling, &address), "HcclAllocComResourceByTiling");
  return ranks <= kMaxRanksInMesh ? context_in<MeshRecord>(address, ranks) : context_in<RingRecord>(address, ranks);
}

}  // namespace tilepod::ops::internal
