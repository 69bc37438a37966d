// Convolution tiles: images and filters of up to six dimensions in a core's buffer.
#pragma once

#include "pto/common/pto_tile.hpp"
#include "tilepod/front/convolution.hpp"

namespace pto {

template <std::int64_t... kExtents>
struct ConvTileShape {
  static constexpr int totalDimCount = sizeof...(kExtents);
  static constexpr int dynamicDimCount = ((kExtents == DYNAMIC ? 1 : 0) + ...);
  static constexpr std::int64_t staticShape[tilepod::front::ConvTileRef::kMostDims] = {kExtents...};
  std::int64_t shape[tilepod::front::ConvTileRef::kMostDims] = {pto_detail::or_one(kExtents)...};

  constexpr ConvTileShape() = default;
  template <typename... Numbers, typename = pto_detail::IfNumbers<Numbers...>>
  constexpr ConvTileShape(Numbers... extents) {
    static_assert(sizeof...(Numbers) == dynamicDimCount, "A ConvTileShape takes one value for each DYNAMIC extent");
    const std::int64_t given[] = {static_cast<std::int64_t>(extents)...};
    for (int dim = 0, next = 0; dim < totalDimCount; ++dim) {
      if (staticShape[dim] == DYNAMIC) shape[dim] = given[next++];
    }
  }
};

namespace pto_detail {

template <typename Extents>
constexpr std::int64_t conv_elements(std::int64_t buffer_size) {
  std::int64_t elements = 1;
  for (int dim = 0; dim < Extents::totalDimCount; ++dim) elements = times(elements, Extents::staticShape[dim]);
  return elements == DYNAMIC ? buffer_size : elements;
}

}  // namespace pto_detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define TILEPOD_SETTING(name, field)                 \
  auto Get##name() const { return unfolding.field; } \
  void Set##name(decltype(tilepod::front::Unfolding::field) value) { unfolding.field = value; }
// NOLINTEND(bugprone-macro-parentheses)

/// Programs give `kBufferSize` in elements or in bytes. Only automatic mode goes by it, and only if an extent is
/// DYNAMIC.
template <TileType kLoc, typename Element, int kBufferSize, Layout kLayout, typename Extents>
class TILEPOD_TILE_TAG ConvTile
    : public pto_detail::TileStorage<kLoc, Element, pto_detail::conv_elements<Extents>(kBufferSize) * sizeof(Element)> {
 public:
  using ShapeType = Extents;

  static constexpr int bufferSize = kBufferSize;
  static constexpr Layout layout = kLayout;
  static constexpr int totalDimCount = Extents::totalDimCount;
  static constexpr auto& staticShape = Extents::staticShape;

  ConvTile() = default;
  template <typename... Numbers, typename = pto_detail::IfNumbers<Numbers...>>
  ConvTile(Numbers... extents) : shape_(extents...) {}

  std::int64_t GetShape(int dim) const { return shape_.shape[dim]; }

  TILEPOD_SETTING(FmapH, height)
  TILEPOD_SETTING(FmapW, width)
  TILEPOD_SETTING(FilterH, filter_height)
  TILEPOD_SETTING(FilterW, filter_width)
  TILEPOD_SETTING(DilationH, dilation_down)
  TILEPOD_SETTING(DilationW, dilation_across)
  TILEPOD_SETTING(StrideH, stride_down)
  TILEPOD_SETTING(StrideW, stride_across)
  TILEPOD_SETTING(ChannelSize, channels)
  TILEPOD_SETTING(RepeatStride, repeat_stride)
  TILEPOD_SETTING(RepeatTime, repeats)
  TILEPOD_SETTING(RepeatMode, repeat_mode)
  TILEPOD_SETTING(DstStride, dst_stride)
  TILEPOD_SETTING(Transpose, transposes)
  /// The sides are left, right, top and bottom.
  std::uint8_t GetPadList(int side) const { return unfolding.padding[side]; }
  void SetPadList(int side, std::uint8_t width) { unfolding.padding[side] = width; }
  void SetPadListArray(const std::uint8_t* widths) {
    __builtin_memcpy(unfolding.padding, widths, sizeof unfolding.padding);
  }
  void SetPadValue(Element value) { unfolding.pad_bits = tilepod::bits_of_element(value); }

  TILEPOD_INLINE tilepod::front::ConvTileRef describe() const {
    const auto& n = shape_.shape;
    return {this->as_operand(),
            static_cast<tilepod::isa::Space>(kLoc),
            tilepod::element_of<Element>(),
            static_cast<tilepod::front::TensorLayout>(kLayout),
            totalDimCount,
            {n[0], n[1], n[2], n[3], n[4], n[5]}};
  }

  tilepod::front::Unfolding unfolding;

 private:
  Extents shape_;
};

#undef TILEPOD_SETTING

template <typename T, typename = void>
inline constexpr bool is_conv_tile_v = false;
template <typename T>
inline constexpr bool is_conv_tile_v<T, std::void_t<decltype(std::remove_reference_t<T>::bufferSize)>> = true;

}  // namespace pto
