// Where a tile's elements lie in its core's buffer.
#pragma once

#include "device/region.hpp"

namespace tilepod::device {

const char* name_of(entry::Space space);

struct Extents {
  std::int64_t rows;
  std::int64_t cols;
};
/// The rows and columns that take room in the buffer: all of them, or in a compact tile those of the valid boxes.
Extents stored_extents(const entry::TileRef& tile);

/// A rectangle of the tile, which must lie within the buffer. Stops the job otherwise.
Region tile_region(Core& core, const entry::TileRef& tile, std::int64_t row, std::int64_t col, std::int64_t rows,
                   std::int64_t cols);
inline Region tile_region(Core& core, const entry::TileRef& tile, std::int64_t rows, std::int64_t cols) {
  return tile_region(core, tile, 0, 0, rows, cols);
}
inline Region valid_region(Core& core, const entry::TileRef& tile) {
  return tile_region(core, tile, tile.valid_rows, tile.valid_cols);
}

/// Stops the job unless the bytes up to `end` lie within the tile's buffer.
void check_tile(Core& core, const entry::TileRef& tile, const std::byte* end);

}  // namespace tilepod::device
