// The runtime's side of MGATHER and MSCATTER.
#pragma once

#include "tilepod/front/descriptors.hpp"

#pragma GCC visibility push(default)
namespace tilepod::front {

struct Indexing {
  /// What becomes of an index past the table's end.
  enum class Excess : std::uint8_t { Fault, Clamp, Wrap, Drop };
  enum class Update : std::uint8_t { Replace, Add, Max, Min };

  bool picks_rows;
  Excess excess;
  Update update = Update::Replace;
  bool last_wins = true;  // among equal indices
};

void gather_from_table(const TileRef& dst, const TensorRef& table, const TileRef& indices, Indexing indexing);
/// Into L1. Single elements pass through `scratch`.
void gather_from_table(const TileRef& dst, const TensorRef& table, const TensorRef& indices, const TensorRef* scratch,
                       Indexing indexing);
void scatter_to_table(const TensorRef& table, const TileRef& src, const TileRef& indices, Indexing indexing);

}  // namespace tilepod::front
#pragma GCC visibility pop
