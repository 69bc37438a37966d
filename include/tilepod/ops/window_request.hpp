// How a communicator is asked for its windows. HCCL's public headers declare neither the call nor its record.
#pragma once

#include <hccl/hccl.h>

#include <cstdint>

extern "C" HcclResult HcclAllocComResourceByTiling(HcclComm comm, void* stream, void* tiling, void** context);

namespace tilepod::ops {

/// The `tiling` of that call, for a mesh. `group` takes the name that HcclGetCommName gives.
struct WindowRequest {
  uint32_t version = 100;
  uint32_t groups = 1;
  uint32_t first_offset = 64;
  char reserved[52 + 16] = {};
  char group[128] = {};
  char algorithm[128] = "BatchWrite=level0:fullmesh";
  uint32_t operation = 18;
  uint32_t reduction = 0;
};

}  // namespace tilepod::ops
