// The plain descriptors that instruction templates pass to the runtime once they have checked their types.
// Frequent instructions pass them by value, because filling one whose address is taken calls a hook for each field.
#pragma once

#include <cstdint>

#include "tilepod/entry/element.hpp"

// An instruction is inlined so that the runtime's return address lies on the user's own line.
#define TILEPOD_INLINE inline __attribute__((always_inline))

namespace tilepod::entry {

enum class Space : std::uint8_t { Ub, L1, L0A, L0B, L0C, Bias, Scaling, Global };

enum class Pipe : std::uint8_t { S = 0, V = 1, M = 2, Mte1 = 3, Mte2 = 4, Mte3 = 5, All = 6, Fix = 10 };

/// What a tile's type says about it.
struct TileFormat {
  Space space;
  ElementType element;
  std::int32_t rows;
  std::int32_t cols;
  bool row_major;  // the order of the boxes, or of the elements if there are none
  bool box_row_major;
  std::int32_t box_rows;  // 0 without boxes
  std::int32_t box_cols;
  bool rows_are_dynamic;
  bool cols_are_dynamic;
  bool pads;
  std::uint64_t pad_bits;
  bool is_compact = false;  // only the boxes of the valid region take room
};

struct TileRef {
  const TileFormat* format;
  void* data;
  std::int32_t valid_rows;
  std::int32_t valid_cols;
};

enum class TensorLayout : std::uint8_t { ND, DN, NZ };

struct TensorRef {
  void* data;
  ElementType element;
  TensorLayout layout;
  std::int64_t shape[5];
  std::int64_t stride[5];  // in elements
};

}  // namespace tilepod::entry
