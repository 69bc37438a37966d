// What the vendor's own PTO headers expect of their compiler, beyond the intrinsics. Only --pto-headers includes it.
#pragma once

#include "tilepod/intrinsics/scalar.hpp"
#include "utils/debug/asc_printf.h"

TILEPOD_INLINE uint32_t get_block_idx() { return static_cast<uint32_t>(tilepod::intrinsics::index_of_this_block()); }

// Before C++20, g++ takes a name for a template only if it has seen some template of that name.
namespace pto {
template <typename tilepod_never>
void GRID_TPUSH_IMPL(typename tilepod_never::tilepod_never);
template <typename tilepod_never>
void GRID_TPOP_IMPL(typename tilepod_never::tilepod_never);
template <typename tilepod_never>
void GRID_TPUSH_BCAST_IMPL(typename tilepod_never::tilepod_never);
}  // namespace pto
