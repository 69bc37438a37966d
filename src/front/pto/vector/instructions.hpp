// The vector unit.
#pragma once

#include "front/pto/tiles.hpp"
#include "simd/elementwise.hpp"

namespace tilepod::front {

/// dst = a op b over the valid region of `dst`, for row-major tiles.
void combine_tiles(Core& core, simd::BinaryOp op, const TileRef& dst, const TileRef& a, const TileRef& b);

}  // namespace tilepod::front
