// From tiles and tensors to the machine's operands.
#pragma once

#include "machine/operands.hpp"
#include "tilepod/front/tiles.hpp"

namespace tilepod::front {

using isa::divide_up;
using isa::kBlockBytes;
using isa::round_up;
using machine::Core;
using machine::Fault;
using machine::Region;
using machine::Use;

/// At the end of UB, which the 910's library keeps for itself.
inline constexpr std::int64_t kReserveBytes = 8 << 10;

/// The 910 transposes this many rows at a time.
constexpr std::int64_t rows_turned_at_once(ElementType element) { return bytes_of(element) == 1 ? 32 : 16; }

struct Extents {
  std::int64_t rows;
  std::int64_t cols;
};

/// The rows and columns that take room in the buffer: all of them, or in a compact tile those of the valid fractals.
Extents stored_extents(const TileRef& tile);

/// Stops the job if the tile has not been given one.
isa::Address address_of(const Core& core, const TileRef& tile);

/// For a rectangle of the tile, which must not fold over its fractals.
isa::Operand tile_operand(const Core& core, const TileRef& tile, std::int64_t row, std::int64_t col, Extents extents);

/// These stand for a tile of the program among the operands of OpReporter::repeats.
inline std::uint64_t type_and_place(const TileRef& tile) {
  return machine::word_of(isa::address_of(tile.format), isa::address_of(tile.data));
}
inline std::uint64_t valid_extents(const TileRef& tile) { return machine::word_of(tile.valid_rows, tile.valid_cols); }

/// Both kinds of core may run a load or fill of L1 in a mixed kernel for the 950, and on a vector core it does nothing.
inline bool is_left_to_cube_core(const Core& core, Space space) {
  return space == Space::L1 && !core.place().is_cube && core.chip().is_a5 && core.launch().kernel.cube_cores > 0;
}

/// Stops the job unless the window lies within the tile.
void check_window(const Core& core, const TileFormat& format, std::int64_t row, std::int64_t col, Extents window,
                  const char* role);

inline Region tile_region(Core& core, const TileRef& tile, std::int64_t rows, std::int64_t cols) {
  return resolve(core, tile_operand(core, tile, 0, 0, {rows, cols}), rows, cols, Use::Read);
}

/// The two inner dimensions, from `offset` elements on. The chip ignores the stride of the contiguous one.
isa::Operand plane_of(const TensorRef& tensor, std::int64_t offset);

/// Calls `visit` with the first element of each matrix in the three outer dimensions, as an offset in elements into
/// each of two tensors that share `a`'s shape.
template <typename Visit>
void for_each_plane(const TensorRef& a, const TensorRef& b, Visit visit) {
  for (std::int64_t i = 0; i < a.shape[0]; ++i) {
    for (std::int64_t j = 0; j < a.shape[1]; ++j) {
      for (std::int64_t k = 0; k < a.shape[2]; ++k) {
        visit(i * a.stride[0] + j * a.stride[1] + k * a.stride[2], i * b.stride[0] + j * b.stride[1] + k * b.stride[2]);
      }
    }
  }
}

/// Stops the job if a dimension is negative.
void check_shape(const Core& core, const TensorRef& tensor);

}  // namespace tilepod::front
