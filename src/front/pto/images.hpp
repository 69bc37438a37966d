// The layouts of images and filters, as matrices with a row for each pixel and a column for each channel.
#pragma once

#include "front/pto/tiles.hpp"
#include "tilepod/front/convolution.hpp"

namespace tilepod::front {

/// Extents, and strides in bytes.
struct Images {
  enum Dim : std::uint8_t { Group, Batch, Depth, Height, Width, kDims };

  isa::Operand first;  // its rows are the pixels of one line
  std::array<std::int64_t, kDims> shape{1, 1, 1, 1, 1};
  std::array<std::int64_t, kDims> stride{};
  std::int64_t channels = 0;
};

Images images_of(const Core& core, const TensorRef& tensor);
Images images_of(const Core& core, const ConvTileRef& tile);
/// A FRACTAL_Z tile does not say its own extents.
Images filters_of(const Core& core, const ConvTileRef& tile, const Images& source);

std::int64_t elements_of(const ConvTileRef& tile);
/// How many filters a FRACTAL_Z tile has room for.
inline std::int64_t filter_count_of(const ConvTileRef& tile) {
  return tile.dims == 4 ? tile.shape[1] * tile.shape[2] : tile.shape[3];
}

/// Calls `visit` with the same pixels of both, and their count, for each of `src`'s images or of their lines.
template <typename Visit>
void for_each_run_of_pixels(const Images& dst, const Images& src, Visit visit) {
  using enum Images::Dim;
  const auto lines_join = [&](const Images& images) {
    return images.stride[Height] == src.shape[Width] * images.stride[Width];
  };
  const std::int64_t lines = lines_join(dst) && lines_join(src) ? src.shape[Height] : 1;
  const auto& [groups, batch, depth, height, width] = src.shape;
  for (std::int64_t line = 0; line < groups * batch * depth * height; line += lines) {
    const auto start_in = [&](const Images& images) {
      isa::Operand start = images.first;
      std::int64_t rest = line;
      for (const int dim : {Height, Depth, Batch, Group}) {
        start.address += rest % src.shape[dim] * images.stride[dim];
        rest /= src.shape[dim];
      }
      return start;
    };
    visit(start_in(dst), start_in(src), lines * width);
  }
}

/// The accumulator has a row for each pixel of each image, and a column for each channel at each depth.
void store_images(Core& core, const TensorRef& dst, const TileRef& src, Outlet outlet);

}  // namespace tilepod::front
