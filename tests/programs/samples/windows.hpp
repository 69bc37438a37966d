// Finding the ranks' windows from a communicator.
#pragma once

#include <hccl/hccl.h>

#include "modes.hpp"

extern "C" HcclResult HcomGetCommHandleByGroup(const char* group, HcclComm* comm);
extern "C" HcclResult HcomGetL0TopoTypeEx(const char* group, uint32_t* topology, uint32_t flags);
extern "C" HcclResult HcclAllocComResourceByTiling(HcclComm comm, void* stream, void* tiling, void** context);

struct Windows {
  uint64_t workspace[2];
  uint32_t rank;
  uint32_t ranks;
  uint64_t bytes;
  int32_t* of_rank[64];
};

inline Windows windows_of(HcclComm comm, aclrtStream stream) {
  char tiling[344] = {100};
  char* group = tiling + 80;
  OK(HcclGetCommName(comm, group));
  uint32_t topology = 0;
  OK(HcomGetL0TopoTypeEx(group, &topology, 0));
  EXPECT_EQ(topology, 1);
  HcclComm by_name = nullptr;
  OK(HcomGetCommHandleByGroup(group, &by_name));
  void* context = nullptr;
  OK(HcclAllocComResourceByTiling(by_name, stream, tiling, &context));
  Windows windows{};
  OK(aclrtMemcpy(&windows, sizeof windows, context, sizeof windows, ACL_MEMCPY_DEVICE_TO_HOST));
  return windows;
}
