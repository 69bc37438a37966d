// What clangd reads before a kernel file. It takes the file for CUDA, whose launches look the same.
#pragma once

#define __TILEPOD_EDITOR__
#define __TILEPOD__ 1

#ifndef __NPU_ARCH__
#define __NPU_ARCH__ 2201
#endif
#ifndef __DAV_CUBE__
#define __DAV_VEC__ 1
#endif

#if __NPU_ARCH__ == 2201
#define __CCE_AICORE__ 220
#ifdef __DAV_CUBE__
#define __DAV_C220_CUBE__ 1
#else
#define __DAV_C220_VEC__ 1
#endif
#else
#define __CCE_AICORE__ 310
#ifdef __DAV_CUBE__
#define __DAV_C310_CUBE__ 1
#else
#define __DAV_C310_VEC__ 1
#endif
#endif

// CUDA launches only `global` functions, which call only `device` ones. A `.clangd` can hide the first complaint, and
// then all are plain. Otherwise every function is made to fit both sides, which clang refuses for <new>.
#ifdef __TILEPOD_PLAIN_KERNELS__
#include <new>
#else
#define __global__ __attribute__((global))
#pragma clang force_cuda_host_device begin
#include <bits/exception.h>
#pragma clang force_cuda_host_device end
#include <new>
#pragma clang force_cuda_host_device begin
#endif

// For clang's additions to the standard headers.
#define __CLANG_CUDA_WRAPPERS_NEW
#define __device__

namespace tilepod {

struct LaunchValue {
  template <typename Value>
  LaunchValue(Value /*value*/) {}
};

}  // namespace tilepod

// clang looks for the one or the other, by its version.
extern "C" int cudaConfigureCall(long blocks, tilepod::LaunchValue l2_control = 0, void* stream = nullptr);
extern "C" int __cudaPushCallConfiguration(long blocks, tilepod::LaunchValue l2_control = 0, void* stream = nullptr);

#include "tilepod/prelude.hpp"

// Under __CCE__ that header would write `[host, aicore]`, which no macro can hide.
#if __has_include(<catlass/detail/macros.hpp>)
#include <catlass/detail/macros.hpp>
#endif
#define __CCE__ 1
