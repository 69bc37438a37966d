// The instructions that unfold an image for the cube, and the others' forms for convolution tiles.
#pragma once

#include "pto/common/conv_tile.hpp"
#include "pto/common/event.hpp"

namespace pto {
namespace pto_detail {

constexpr bool is_manual(SetFmatrixMode mode) { return mode >= SetFmatrixMode::FMATRIX_A_MANUAL; }
constexpr bool uses_second_image(SetFmatrixMode mode) { return static_cast<int>(mode) % 2 == 1; }

template <typename T>
using IfConvTile = std::enable_if_t<is_conv_tile_v<T>, int>;

}  // namespace pto_detail

// In the automatic SetFmatrixModes, TIMG2COL does what these three do.
template <typename Image, SetFmatrixMode kMode = SetFmatrixMode::FMATRIX_A_MANUAL, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent SETFMATRIX(const Image& image, pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  if (pto_detail::is_manual(kMode))
    tilepod::front::set_image_size(image.unfolding, pto_detail::uses_second_image(kMode));
  return {};
}

template <typename Image, SetFmatrixMode kMode = SetFmatrixMode::FMATRIX_A_MANUAL, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent SET_IMG2COL_PADDING(const Image& image, pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  if (pto_detail::is_manual(kMode)) tilepod::front::set_image_padding(image.unfolding);
  return {};
}

template <typename Image, SetFmatrixMode kMode = SetFmatrixMode::FMATRIX_A_MANUAL, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent SET_IMG2COL_RPT(const Image& image, pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  if (pto_detail::is_manual(kMode)) tilepod::front::set_unfold_repeats(image.unfolding);
  return {};
}

template <typename Dst, typename Image, SetFmatrixMode kMode = SetFmatrixMode::FMATRIX_A_MANUAL, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TIMG2COL(Dst& dst, const Image& image, std::uint16_t row = 0, std::uint16_t col = 0,
                                    pto_detail::Operand<Events>... events) {
  static_assert(
      Dst::Loc == TileType::Left && Image::Loc == TileType::Mat &&
          (Image::layout == Layout::NC1HWC0 || Image::layout == Layout::NDC1HWC0) &&
          pto_detail::kSameElement<Dst, Image>,
      "TIMG2COL fills a Left tile from a Mat ConvTile of its element type, whose layout is NC1HWC0 or NDC1HWC0");
  TSYNC(events...);
  if (!pto_detail::is_manual(kMode)) {
    tilepod::front::set_image_size(image.unfolding, pto_detail::uses_second_image(kMode));
    tilepod::front::set_image_padding(image.unfolding);
    tilepod::front::set_unfold_repeats(image.unfolding);
  }
  tilepod::front::unfold(dst.describe(), image.describe(), image.unfolding, pto_detail::uses_second_image(kMode), row,
                         col);
  return {};
}

template <typename Dst, TILEPOD_EVENTS, pto_detail::IfConvTile<Dst> = 0>
TILEPOD_INLINE RecordEvent TEXPANDS(Dst& dst, typename Dst::DType scalar, pto_detail::Operand<Events>... events) {
  static_assert(Dst::Loc == TileType::Mat, "TEXPANDS: a ConvTile must be a Mat tile");
  TSYNC(events...);
  tilepod::front::fill_conv_tile(dst.describe(), tilepod::bits_of_element(scalar));
  return {};
}

template <typename Dst, typename Src, typename Tmp, TILEPOD_EVENTS, pto_detail::IfConvTile<Src> = 0>
TILEPOD_INLINE RecordEvent TTRANS(Dst& dst, const Src& src, const Tmp& tmp, pto_detail::Operand<Events>... events) {
  static_assert(Dst::Loc == TileType::Vec && Src::Loc == TileType::Vec &&
                    sizeof(typename Dst::DType) == sizeof(typename Src::DType),
                "TTRANS takes Vec ConvTiles whose elements have one size");
  TSYNC(events...);
  tilepod::front::rearrange_conv_tile(dst.describe(), src.describe(), tmp.describe());
  return {};
}

}  // namespace pto
