// The device compiler's language extensions. Plain C++ files may include this too.
#pragma once

// Macros expand in the user's file, where --strict refuses the namespace's real name.
namespace tilepod {}
namespace tilepod_in_macros = tilepod;  // NOLINT(misc-unused-alias-decls)

// The device compiler's own names for the 16-bit floats. On AArch64 they are the host compiler's, whose headers need
// them.
#ifndef __aarch64__
#define __fp16 tilepod_in_macros::Half
#define __bf16 tilepod_in_macros::BFloat16
#endif

// An instruction is inlined so that the runtime's return address lies on the user's own line.
#define TILEPOD_INLINE inline __attribute__((always_inline))

// In a kernel file markers survive preprocessing, for `tilepod cc` to consume; they are macros all the
// same, because programs test them with #ifndef.
#ifdef __TILEPOD_KERNEL_FILE__
#define __TILEPOD_MARKER(...) __VA_ARGS__
#else
#define __TILEPOD_MARKER(...)
#endif

// Address spaces: a CPU has only one.
#ifndef __gm__
#define __gm__ __TILEPOD_MARKER(__gm__)
#endif
#ifndef __ubuf__
#define __ubuf__ __TILEPOD_MARKER(__ubuf__)
#endif
#ifndef __cbuf__
#define __cbuf__
#endif
#ifndef __ca__
#define __ca__
#endif
#ifndef __cb__
#define __cb__
#endif
#ifndef __cc__
#define __cc__
#endif
#ifndef __fbuf__
#define __fbuf__
#endif
#ifndef __biasbuf__
#define __biasbuf__
#endif
#ifndef __ssbuf__
#define __ssbuf__
#endif

// Where a function may run, and hints on its parameters: every function is compiled for both sides.
#ifndef __aicore__
#ifdef __TILEPOD_ASCEND_C__
#define __aicore__ __TILEPOD_MARKER(__aicore__)
#else
#define __aicore__
#endif
#endif
#ifndef __host__
#define __host__
#endif
#ifndef __tf__
#define __tf__
#endif
#ifndef __in__
#define __in__
#endif
#ifndef __out__
#define __out__
#endif
#ifndef __forceinline__
#define __forceinline__ inline __attribute__((always_inline))
#endif

// The kinds of kernel.
#ifndef __global__
#define __global__ __TILEPOD_MARKER(__global__)
#endif
#ifndef __cube__
#define __cube__ __TILEPOD_MARKER(__cube__)
#endif
#ifndef __vector__
#define __vector__ __TILEPOD_MARKER(__vector__)
#endif
#ifndef __mix__
#define __mix__(cube_cores, vector_cores) __TILEPOD_MARKER(__mix__(cube_cores, vector_cores))
#endif
#ifndef __schedmode__
#define __schedmode__(mode) __TILEPOD_MARKER(__schedmode__(mode))
#endif
