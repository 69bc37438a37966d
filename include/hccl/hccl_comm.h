/* Communicators. */
#pragma once

#include "acl/acl.h"
#include "hccl/hccl_types.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

HcclResult HcclGetRootInfo(HcclRootInfo* root_info);
HcclResult HcclCommInitRootInfo(uint32_t ranks, const HcclRootInfo* root_info, uint32_t rank, HcclComm* comm);
/* One communicator for each of several devices of this process. */
HcclResult HcclCommInitAll(uint32_t ranks, int32_t* devices, HcclComm* comms);
HcclResult HcclCommDestroy(HcclComm comm);
HcclResult HcclGetCommName(HcclComm comm, char* name);
HcclResult HcclGetRankSize(HcclComm comm, uint32_t* ranks);
HcclResult HcclGetRankId(HcclComm comm, uint32_t* rank);
HcclResult HcclBarrier(HcclComm comm, aclrtStream stream);
const char* HcclGetErrorString(HcclResult result);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
