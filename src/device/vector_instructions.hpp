// The vector unit.
#pragma once

#include "device/core.hpp"
#include "simd/elementwise.hpp"

namespace tilepod::device {

/// dst = a op b over the valid region of `dst`, for row-major tiles.
void combine_tiles(Core& core, simd::BinaryOp op, const entry::TileRef& dst, const entry::TileRef& a,
                   const entry::TileRef& b);

}  // namespace tilepod::device
