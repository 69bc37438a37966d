// Where the fields of the 910's copies cannot say what a TLOAD or TSTORE means.
#pragma once

#include "front/pto/tiles.hpp"

namespace tilepod::front {

/// Tells of each such place. Returns the tensor as the chip walks it.
TensorRef as_the_chip_walks(Core& core, const TileRef& tile, TensorRef tensor);

}  // namespace tilepod::front
