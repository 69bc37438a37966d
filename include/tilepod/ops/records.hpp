// What the operators read of a communicator's record in device memory.
#pragma once

#include "tilepod/ops/parts/peers.hpp"

namespace tilepod::ops::internal {

struct RecordHead {
  uint64_t workspace[2];
  int32_t rank;
  int32_t ranks;
  uint64_t window_bytes;
};

struct MeshRecord {
  RecordHead head;
  uint64_t windows[2][kMaxRanksInMesh];
  HostLayout hosts;
};

/// A larger group has a record for each peer.
struct RingRecord {
  struct Peer {
    uint32_t ranks[2];
    uint64_t window;
  };
  struct Link {
    const Peer* on_host;
    const Peer* on_device;
  };

  RecordHead head;
  uint64_t own_window;
  char skipped[152];
  HostLayout hosts;
  char unused[2776];
  Link links[kMaxRanks];
};

}  // namespace tilepod::ops::internal
