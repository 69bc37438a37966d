// SHMEM: a heap that lies alike on all ranks, and the calls that reach into a peer's. Hosts and kernels share most
// names.
#pragma once

// Programs rely on this header to bring these in.
#include <climits>

#include "acl/acl.h"
#include "shmem/calls/barriers.hpp"
#include "shmem/calls/transfers.hpp"
#include "shmem/calls/waits.hpp"
#include "shmem/host.hpp"

#if defined(__CCE_AICORE__) || defined(__TILEPOD_KERNEL_FILE__)
#include "shmem/calls/atomics.hpp"
#include "shmem/calls/engines.hpp"
#include "shmem/calls/refused.hpp"
#ifdef __TILEPOD_ASCEND_C__
#include "shmem/calls/tensors.hpp"
#endif
#endif

// Last, so that they find every overload.
#include "shmem/calls/older_names.hpp"
