/* The few calls of the low-level runtime that kernels' hosts use beside ACL. */
#pragma once

#include <stdint.h>

/* NOLINTBEGIN: this is a C interface */
typedef int32_t rtError_t;
typedef void* rtStream_t;

static const int32_t RT_ERROR_NONE = 0;

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

rtError_t rtSetDevice(int32_t device);
rtError_t rtDeviceReset(int32_t device);
rtError_t rtStreamCreate(rtStream_t* stream, int32_t priority);
rtError_t rtStreamDestroy(rtStream_t stream);
rtError_t rtStreamSynchronize(rtStream_t stream);
/* The number of cube cores. */
rtError_t rtGetAiCoreCount(uint32_t* count);
/* The address for set_ffts_base_addr. A st_dev to it sends a flag, as ffts_cross_core_sync does. */
rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* bytes);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND */
