#include "front/pto/images.hpp"

#include <numeric>

#include "front/pto/outlet.hpp"

namespace tilepod::front {
namespace {

/// A letter for each dimension. Channels are `c`, or `C` blocks of `0`.
std::string_view dims_of(TensorLayout layout) {
  constexpr std::string_view kDims[] = {"nchw", "nhwc", "ncdhw", "gnchw", "nChw0", "ndChw0", "gnChw0"};
  return layout >= TensorLayout::NCHW && layout < TensorLayout::FRACTAL_Z
             ? kDims[static_cast<int>(layout) - static_cast<int>(TensorLayout::NCHW)]
             : "";
}

/// Strides count elements.
Images images_with(isa::Operand first, std::string_view dims, const std::int64_t* shape, const std::int64_t* stride) {
  const std::int64_t size = bytes_of(first.element);
  Images images{first};
  images.channels = 1;
  for (std::size_t at = 0; at < dims.size(); ++at) {
    if (const std::size_t dim = std::string_view("gndhw").find(dims[at]); dim != std::string_view::npos) {
      images.shape[dim] = shape[at];
      images.stride[dim] = stride[at] * size;
      continue;
    }
    images.channels *= shape[at];
    (dims[at] == 'C' ? images.first.cols.fractal_stride : images.first.cols.stride) = stride[at] * size;
    if (dims[at] == '0') images.first.cols.fractal = std::max<std::int64_t>(shape[at], 1);
  }
  images.first.rows = {images.stride[Images::Width]};
  return images;
}

Images packed_images(const ConvTileRef& tile, std::string_view dims, const std::int64_t* shape) {
  std::vector<std::int64_t> stride(dims.size(), 1);
  for (std::size_t dim = dims.size() - 1; dim > 0; --dim) stride[dim - 1] = stride[dim] * shape[dim];
  return images_with({tile.space, tile.element, isa::address_of(tile.data), {}, {}}, dims, shape, stride.data());
}

}  // namespace

Images images_of(const Core& core, const TensorRef& tensor) {
  check_shape(core, tensor);
  const std::string_view dims = dims_of(tensor.layout);
  if (dims.empty()) core.fail("the tensor's layout is none of NCHW, NHWC, NCDHW, NC1HWC0 and NDC1HWC0");
  // A tensor has five dimensions, so a sixth is known only by the stride of the fifth.
  std::array<std::int64_t, 6> shape{0, 0, 0, 0, 0, tensor.stride[4]};
  std::array<std::int64_t, 6> stride{0, 0, 0, 0, 0, 1};
  std::ranges::copy(tensor.shape, shape.begin());
  std::ranges::copy(tensor.stride, stride.begin());
  const int unused = dims.size() == 4 ? 1 : 0;
  return images_with({Space::Global, tensor.element, isa::address_of(tensor.data), {}, {}}, dims, &shape[unused],
                     &stride[unused]);
}

Images images_of(const Core& core, const ConvTileRef& tile) {
  const std::string_view dims = dims_of(tile.layout);
  if (std::ssize(dims) != tile.dims)
    core.fail("the ConvTile has {} dimensions, but to be rearranged its layout needs {}", tile.dims, dims.size());
  return packed_images(tile, dims, tile.shape);
}

Images filters_of(const Core& core, const ConvTileRef& tile, const Images& source) {
  if (tile.dims != 4 && tile.dims != 5)
    core.fail("a FRACTAL_Z ConvTile has 4 or 5 dimensions, but this has {}", tile.dims);
  const auto& [groups, batch, depth, height, width] = source.shape;
  const std::int64_t c0 = tile.shape[tile.dims - 1];
  const std::int64_t filters = filter_count_of(tile);
  const std::int64_t blocks = divide_up(source.channels, c0);
  // A load into L1 puts the blocks of channels before the depth, and TTRANS behind it.
  const bool is_loaded = tile.space == Space::L1;
  const std::int64_t shape[] = {groups, is_loaded ? blocks : depth, is_loaded ? depth : blocks, height, width, filters,
                                c0};
  return packed_images(tile, is_loaded ? "gCdhwn0" : "gdChwn0", shape);
}

std::int64_t elements_of(const ConvTileRef& tile) {
  return std::reduce(tile.shape, tile.shape + tile.dims, std::int64_t{1}, std::multiplies{});
}

void store_images(Core& core, const TensorRef& dst, const TileRef& src, Outlet outlet) {
  using enum Images::Dim;
  const Images images = images_of(core, dst);
  const std::int64_t pixels = images.shape[Batch] > 1 ? images.shape[Height] * images.shape[Width] : src.valid_rows;
  // Of an NCDHW tensor, one store fills the first depth.
  const std::int64_t channels = dst.layout == TensorLayout::NDC1HWC0 ? images.channels : src.valid_cols;
  for (std::int64_t row = 0; pixels > 0 && row < src.valid_rows; row += pixels) {
    for (std::int64_t col = 0; channels > 0 && col < src.valid_cols; col += channels) {
      const Extents part{std::min(pixels, src.valid_rows - row), std::min(channels, src.valid_cols - col)};
      isa::Operand image = images.first;
      image.address += row / pixels * images.stride[Batch] + col / channels * images.stride[Depth];
      issue(core, fixpipe_of(image, tile_operand(core, src, row, col, part), part, outlet, col));
    }
  }
}

}  // namespace tilepod::front
