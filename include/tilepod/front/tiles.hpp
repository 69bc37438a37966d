// The runtime's side of the tile instructions.
#pragma once

#include "tilepod/front/descriptors.hpp"

#pragma GCC visibility push(default)
namespace tilepod::front {

/// The address of `offset` in this core's buffer. An address that already lies there is returned as it is.
void* tile_address(Space space, std::uint64_t offset);
/// The address of one element, for scalar access.
void* tile_element(TileRef tile, std::int64_t index, bool is_written);

// Each runs on its own pipe, and orders nothing but by a unit flag.
void load(TileRef dst, TensorRef src);
void prefetch(TileRef dst, TensorRef src);
void store(TensorRef dst, TileRef src, bool atomic_add, Outlet outlet);
void move(TileRef dst, TileRef src);
void extract(TileRef dst, TileRef src, std::int64_t row, std::int64_t col);
void insert(TileRef dst, TileRef src, std::int64_t row, std::int64_t col);
/// Puts MX scales into their fractals. `src` has a row for each of theirs, or if `is_turned` a column.
void arrange_scales(TileRef dst, TileRef src, bool is_turned);

enum class MoveKind : std::uint8_t { Move, Extract, Insert };
void move_accumulator(MoveKind kind, TileRef dst, TileRef src, std::int64_t row, std::int64_t col, Outlet outlet);
/// For the later moves of accumulators.
void set_scale_word(std::uint64_t word);
void set_scale_table(TileRef table);

struct Product {
  TileRef dst;
  TileRef a;
  TileRef b;
  const TileRef* addend = nullptr;
  const TileRef* scales = nullptr;  // of `a` and of `b`
  isa::UnitFlag unit_flag = isa::UnitFlag::Ignore;
  bool is_by_vector = false;
};
/// dst = a * b, plus `addend` if there is one.
void matmul(Product product);

/// Drains the core's pipes, and waits for the others. With no counter the cross-core flags serve.
void sync_all(isa::CoreSet set, std::int32_t* counter = nullptr, std::int32_t cores = 0);

}  // namespace tilepod::front
#pragma GCC visibility pop
