// TMOV, TEXTRACT and TINSERT, from L1 and from UB.
#pragma once

#include "front/pto/tiles.hpp"

namespace tilepod::front {

/// The window of `src`, in L1, that fills `dst`. Fractals move whole, as far as both tiles reach.
void move_window(Core& core, TileRef dst, const TileRef& src, std::int64_t row, std::int64_t col, bool is_extraction);

/// A rectangle from UB, into UB or on the 950 into the L1 of the block's cube core.
void move_from_ub(Core& core, const TileRef& dst, Extents dst_corner, const TileRef& src, Extents src_corner,
                  Extents extents);

}  // namespace tilepod::front
