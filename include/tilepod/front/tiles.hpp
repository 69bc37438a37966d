// The runtime's side of the tile instructions.
#pragma once

#include "tilepod/front/descriptors.hpp"

#pragma GCC visibility push(default)
namespace tilepod::front {

/// The address of `offset` in this core's buffer. An address that already lies there is returned as it is.
void* tile_address(Space space, std::uint64_t offset);
/// The address of one element, for scalar access.
void* tile_element(TileRef tile, std::int64_t index);

// Each runs on its own pipe, and orders nothing but by a unit flag.
void load(TileRef dst, TensorRef src);
void store(TensorRef dst, TileRef src, bool atomic_add, bool relu, isa::UnitFlag unit_flag);
void move(TileRef dst, TileRef src, bool relu);
enum class Sharing : std::uint8_t { FirstOnly, SecondOnly, ByRows, ByColumns };
void move_to_vector_cores(TileRef dst, TileRef src, Sharing sharing, bool relu);
void extract(TileRef dst, TileRef src, std::int64_t row, std::int64_t col);
/// dst = a * b, plus `addend` if there is one.
void matmul(const TileRef& dst, const TileRef* addend, const TileRef& a, const TileRef& b, isa::UnitFlag unit_flag);

/// Drains the core's pipes, and waits for the others. With no counter the cross-core flags serve.
void sync_all(isa::CoreSet set, std::int32_t* counter = nullptr, std::int32_t cores = 0);

}  // namespace tilepod::front
#pragma GCC visibility pop
