// The runtime's side of the tile instructions.
#pragma once

#include "tilepod/entry/operands.hpp"

#pragma GCC visibility push(default)
namespace tilepod::entry {

/// The address of `offset` in this core's buffer. An address that already lies there is returned as it is.
void* tile_address(Space space, std::uint64_t offset);
/// The address of one element, for scalar access.
void* tile_element(TileRef tile, std::int64_t index);

void load(TileRef dst, TensorRef src);
void store(TensorRef dst, TileRef src, bool atomic_add, bool relu);
void move(TileRef dst, TileRef src, bool relu);
void extract(TileRef dst, TileRef src, std::int64_t row, std::int64_t col);

/// dst = a * b, plus `addend` if there is one.
void matmul(const TileRef& dst, const TileRef* addend, const TileRef& a, const TileRef& b);

}  // namespace tilepod::entry
#pragma GCC visibility pop
