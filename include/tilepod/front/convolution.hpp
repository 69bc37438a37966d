// The runtime's side of the instructions on convolution tiles.
#pragma once

#include "tilepod/front/descriptors.hpp"

#pragma GCC visibility push(default)
namespace tilepod::front {

/// Its elements are packed, in the order of its layout.
struct ConvTileRef {
  static constexpr int kMostDims = 6;

  void* data;
  Space space;
  ElementType element;
  TensorLayout layout;
  int dims;
  std::int64_t shape[kMostDims];
};

/// How a filter walks over an image.
struct Unfolding {
  std::uint16_t height = 0;
  std::uint16_t width = 0;
  std::uint8_t padding[4] = {};  // left, right, top and bottom
  std::uint16_t filter_height = 1;
  std::uint16_t filter_width = 1;
  std::uint8_t dilation_down = 1;
  std::uint8_t dilation_across = 1;
  std::uint8_t stride_down = 1;
  std::uint8_t stride_across = 1;
  std::uint16_t channels = 0;
  std::uint64_t pad_bits = 0;
  std::uint16_t repeat_stride = 0;
  std::uint8_t repeats = 1;
  std::uint8_t repeat_mode = 0;
  std::uint16_t dst_stride = 0;
  bool transposes = false;
};

void load_conv_tile(const ConvTileRef& dst, const TensorRef& src);
void fill_conv_tile(const ConvTileRef& dst, std::uint64_t bits);
void rearrange_conv_tile(const ConvTileRef& dst, const ConvTileRef& src, const TileRef& tmp);
/// A window of the matrix that has a column for each filter.
void extract_filters(const TileRef& dst, const ConvTileRef& src, std::int64_t row, std::int64_t col);

void set_image_size(const Unfolding& unfolding, bool is_second);
void set_image_padding(const Unfolding& unfolding);
void set_unfold_repeats(const Unfolding& unfolding);
void unfold(const TileRef& dst, const ConvTileRef& src, const Unfolding& unfolding, bool uses_second_image,
            std::int64_t row, std::int64_t col);

}  // namespace tilepod::front
#pragma GCC visibility pop
