// Moves between tiles and global memory: TLOAD and TSTORE, and the steps of the transfers that pass through a tile.
#pragma once

#include "device/core.hpp"

namespace tilepod::device {

void load_tile(Core& core, const entry::TileRef& dst, const entry::TensorRef& src);
void store_tile(Core& core, const entry::TensorRef& dst, const entry::TileRef& src, bool atomic_add, bool relu = false);

/// Calls `visit` with the first element of each matrix in the three outer dimensions, as an offset in elements into
/// each of two tensors that share `a`'s shape.
template <typename Visit>
void for_each_plane(const entry::TensorRef& a, const entry::TensorRef& b, Visit visit) {
  for (std::int64_t i = 0; i < a.shape[0]; ++i) {
    for (std::int64_t j = 0; j < a.shape[1]; ++j) {
      for (std::int64_t k = 0; k < a.shape[2]; ++k) {
        visit(i * a.stride[0] + j * a.stride[1] + k * a.stride[2], i * b.stride[0] + j * b.stride[1] + k * b.stride[2]);
      }
    }
  }
}

/// The two inner dimensions, from `offset` elements on. The chip ignores the stride of the contiguous one.
simd::MatrixView plane_view(const entry::TensorRef& tensor, std::int64_t offset);

/// Stops the job if a dimension is negative.
void check_shape(Core& core, const entry::TensorRef& tensor);

}  // namespace tilepod::device
