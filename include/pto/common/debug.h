// Assertions for kernels. The run-time ones exist only under _DEBUG, as on the chip.
#pragma once

#include "tilepod/prelude.hpp"
#include "utils/debug/asc_printf.h"

#define PTO_STATIC_ASSERT(...) static_assert(__VA_ARGS__)

#ifdef _DEBUG
#define PTO_ASSERT(condition, message) ((condition) ? void() : ::tilepod_in_macros::intrinsics::trap_with(message))
#else
#define PTO_ASSERT(condition, message) void()
#endif
