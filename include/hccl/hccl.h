/* The HCCL host interface: communicators, and collectives on them. */
#pragma once

#include "hccl/hccl_comm.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

HcclResult HcclAllReduce(void* src, void* dst, uint64_t count, HcclDataType type, HcclReduceOp reduction, HcclComm comm,
                         aclrtStream stream);
HcclResult HcclReduceScatter(void* src, void* dst, uint64_t dst_count, HcclDataType type, HcclReduceOp reduction,
                             HcclComm comm, aclrtStream stream);
HcclResult HcclReduce(void* src, void* dst, uint64_t count, HcclDataType type, HcclReduceOp reduction, uint32_t root,
                      HcclComm comm, aclrtStream stream);
HcclResult HcclAllGather(void* src, void* dst, uint64_t src_count, HcclDataType type, HcclComm comm,
                         aclrtStream stream);
HcclResult HcclBroadcast(void* data, uint64_t count, HcclDataType type, uint32_t root, HcclComm comm,
                         aclrtStream stream);
HcclResult HcclScatter(void* src, void* dst, uint64_t dst_count, HcclDataType type, uint32_t root, HcclComm comm,
                       aclrtStream stream);
/* A send holds its stream until the peer's receive has begun. */
HcclResult HcclSend(void* src, uint64_t count, HcclDataType type, uint32_t receiver, HcclComm comm, aclrtStream stream);
HcclResult HcclRecv(void* dst, uint64_t count, HcclDataType type, uint32_t sender, HcclComm comm, aclrtStream stream);
/* The counts are for each rank. */
HcclResult HcclAlltoAll(const void* src, uint64_t src_count, HcclDataType src_type, const void* dst, uint64_t dst_count,
                        HcclDataType dst_type, HcclComm comm, aclrtStream stream);
/* Counts and offsets are the host's arrays of uint64_t, in elements, with an entry for each rank. */
HcclResult HcclAlltoAllV(const void* src, const void* src_counts, const void* src_offsets, HcclDataType src_type,
                         const void* dst, const void* dst_counts, const void* dst_offsets, HcclDataType dst_type,
                         HcclComm comm, aclrtStream stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
