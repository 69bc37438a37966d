// From the ways in which PTO empties an accumulator to the machine's operation.
#pragma once

#include "front/pto/tiles.hpp"

namespace tilepod::front {

/// `first_word` is the place of its first column in a table of scales.
isa::Fixpipe fixpipe_of(const isa::Operand& dst, const isa::Operand& src, Extents extents, Outlet outlet,
                        std::int64_t first_word = 0);

/// Into L1, or on the 950 into the UB of the vector cores that `outlet` names.
void move_accumulator(Core& core, MoveKind kind, const TileRef& dst, const TileRef& src, std::int64_t row,
                      std::int64_t col, Outlet outlet);

}  // namespace tilepod::front
