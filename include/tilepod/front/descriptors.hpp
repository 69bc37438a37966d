// The plain descriptors that instruction templates pass to the runtime once they have checked their types.
// Frequent instructions pass them by value, because filling one whose address is taken calls a hook for each field.
#pragma once

#include <cstdint>

#include "tilepod/isa/element.hpp"
#include "tilepod/isa/units.hpp"

namespace tilepod::front {

using isa::Pipe;
using isa::Space;

/// What a tile's type says about it.
struct TileFormat {
  Space space;
  ElementType element;
  std::int32_t rows;
  std::int32_t cols;
  bool row_major;  // the order of the fractals, or of the elements if there are none
  bool fractal_row_major;
  std::int32_t fractal_rows;  // 0 without fractals
  std::int32_t fractal_cols;
  bool rows_are_dynamic;
  bool cols_are_dynamic;
  bool pads;
  std::uint64_t pad_bits;
  bool is_compact = false;  // only the fractals of the valid region take room
};

struct TileRef {
  const TileFormat* format;
  void* data;
  std::int32_t valid_rows;
  std::int32_t valid_cols;
  bool is_k_aligned = false;
};

enum class TensorLayout : std::uint8_t { ND, DN, NZ };

struct TensorRef {
  void* data;
  ElementType element;
  TensorLayout layout;
  std::int64_t shape[5];
  std::int64_t stride[5];  // in elements
};

}  // namespace tilepod::front
