// The record that HcclAllocComResourceByTiling leaves in device memory on a mesh, and how kernels reach a peer with it.
#pragma once

#include <cstdint>

struct Windows {
  uint64_t workspace;
  uint64_t workspace_bytes;
  uint32_t rank;
  uint32_t ranks;
  uint64_t bytes;
  uint64_t bases[64];
};

#ifdef __CCE_AICORE__
/// The place in `peer`'s window that corresponds to `local` in ours.
template <typename T>
__aicore__ inline __gm__ T* on_peer(__gm__ const Windows* windows, __gm__ T* local, int peer) {
  const uint64_t offset = reinterpret_cast<uint64_t>(local) - windows->bases[windows->rank];
  return reinterpret_cast<__gm__ T*>(windows->bases[peer] + offset);
}
#endif
