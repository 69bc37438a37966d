// The plain descriptors that instruction templates pass to the runtime once they have checked their types.
// Frequent instructions pass them by value, because filling one whose address is taken calls a hook for each field.
#pragma once

#include <cstdint>

#include "tilepod/isa/element.hpp"
#include "tilepod/isa/units.hpp"

namespace tilepod::front {

using isa::Pipe;
using isa::Space;

/// What a tile's type says about it. A pair of 4-bit floats counts as one element here, and in tensors too.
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

// clang-format off
/// In the order of pto::Layout.
enum class TensorLayout : std::uint8_t {
  ND, DN, NZ,
  NCHW, NHWC, NCDHW, GNCHW, NC1HWC0, NDC1HWC0, GNC1HWC0, FRACTAL_Z, FRACTAL_Z_3D,
  MX_A_ND, MX_A_DN, MX_A_ZZ, MX_B_ND, MX_B_DN, MX_B_NN,
};
// clang-format on

constexpr bool is_of_scales(TensorLayout layout) { return layout >= TensorLayout::MX_A_ND; }
constexpr bool is_of_images(TensorLayout layout) { return layout > TensorLayout::NZ && !is_of_scales(layout); }

struct TensorRef {
  void* data;
  ElementType element;
  TensorLayout layout;
  std::int64_t shape[5];
  std::int64_t stride[5];  // in elements
};

/// Which vector core of a 950's block gets an accumulator, or how both share it.
enum class Sharing : std::uint8_t { FirstOnly, SecondOnly, ByRows, ByColumns };

/// What happens to an accumulator on its way out of L0C.
struct Outlet {
  enum class Scales : std::uint8_t { None, Word, Table };

  bool rectifies = false;
  isa::UnitFlag unit_flag = isa::UnitFlag::Ignore;
  Sharing sharing = Sharing::FirstOnly;
  Scales scales = Scales::None;  // their registers have been set
};

}  // namespace tilepod::front
