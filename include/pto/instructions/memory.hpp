// Instructions that bind tiles, and move them to and from global memory.
#pragma once

#include "pto/common/conv_tile.hpp"
#include "pto/instructions/outlet.hpp"
#include "pto/instructions/strict_moves.hpp"

namespace pto {
namespace pto_detail {

template <typename TileData, typename GlobalData>
constexpr void check_load() {
  constexpr Layout kLayout = GlobalData::layout;
  if constexpr (is_of_scales(kLayout)) {
    static_assert(kIsA5 && TileData::Loc == TileType::Mat && TileData::SFractalSize == TileConfig::fractalMxSize &&
                      (kLayout < Layout::MX_B_ND ? TileData::isRowMajor && TileData::isInnerRowMajor
                                                 : !TileData::isRowMajor && TileData::isInnerColMajor),
                  "TLOAD: on the 950, MX scales go to a Mat tile with fractals of 32 bytes, row-major for A and "
                  "column-major for B");
  } else {
    constexpr bool kMakesFractals =
        (kIsNZ<TileData> && kLayout == Layout::ND) || (kIsZN<TileData> && kLayout == Layout::DN) ||
        (kIsA5 && kIsNZ<TileData> && kLayout == Layout::DN) || (TileData::Rows == 1 && kLayout == Layout::ND);
    static_assert(kSameLayout<TileData, GlobalData> || (TileData::Loc == TileType::Mat && kMakesFractals),
                  "TLOAD: the tile must have the tensor's layout; only a Mat tile can turn ND into NZ or DN into ZN, "
                  "and on the 950 DN into NZ");
    if constexpr (kIsStrict) check_load_strictly<TileData, GlobalData>();
  }
}

template <STPhase kPhase, AtomicType kAtomic, ReluPreMode kRelu, typename GlobalData, typename TileData,
          typename Scales>
TILEPOD_INLINE RecordEvent store(const GlobalData& dst, const TileData& src, const Scales& scales) {
  static_assert(kIsTensor<GlobalData> && kIsTile<TileData>, "TSTORE takes a GlobalTensor, then a tile");
  using Stored = typename GlobalData::RawDType;
  constexpr Layout kLayout = GlobalData::layout;
  if constexpr (TileData::Loc == TileType::Acc) {
    constexpr bool kIsImage = kIsA5 ? kLayout >= Layout::NCHW && kLayout <= Layout::NCDHW
                                    : kLayout == Layout::NC1HWC0 || kLayout == Layout::NDC1HWC0;
    static_assert(kLayout == Layout::ND || kLayout == Layout::NZ || kIsImage,
                  "TSTORE: an accumulator is stored to an ND or NZ tensor; on the 910 also to NC1HWC0 or NDC1HWC0, and "
                  "on the 950 to NHWC, NCHW or NCDHW");
  } else {
    static_assert(TileData::Loc == TileType::Vec || (TileData::Loc == TileType::Mat && !kIsA5),
                  "TSTORE: the source must be a Vec or Acc tile, or before the 950 a Mat tile");
    static_assert(sizeof(typename TileData::DType) == sizeof(Stored),
                  "TSTORE: the tile and the tensor must have elements of the same size");
    static_assert(
        kSameLayout<TileData, GlobalData> || (kLayout <= Layout::NZ && (TileData::Rows == 1 || TileData::Cols == 1)),
        "TSTORE: the tile must have the tensor's layout, unless it is one row or one column");
  }
  static_assert(kAtomic == AtomicType::AtomicNone || tilepod::kHasAtomicAdd<Stored>,
                "TSTORE: an atomic add needs int8_t, int16_t, int32_t, half, bfloat16_t or float");
  tilepod::front::store(dst.describe(), src.describe(), kAtomic == AtomicType::AtomicAdd,
                        outlet_of<TileData, Stored, kPhase, kRelu>(scales));
  return {};
}

}  // namespace pto_detail

template <typename Target, typename Address>
TILEPOD_INLINE void TASSIGN(Target& target, Address address) {
  if constexpr (pto_detail::kIsTensor<Target>) {
    static_assert(std::is_convertible_v<Address, typename Target::DType*>,
                  "TASSIGN: a GlobalTensor takes a pointer to its own element type");
    target.SetAddr(address);
  } else {
    static_assert(std::is_convertible_v<Address, std::uint64_t>, "TASSIGN: a tile takes a byte offset, as an integer");
    if (pto_detail::kIsAutomatic) return;
    target.data() = static_cast<typename Target::TileDType>(tilepod::front::tile_address(
        static_cast<tilepod::isa::Space>(Target::Loc), static_cast<std::uint64_t>(address)));
  }
}

template <std::size_t kOffset, typename TileData>
TILEPOD_INLINE void TASSIGN(TileData& tile) {
  static_assert(kOffset % TileConfig::alignedSize == 0, "TASSIGN: the offset must be a multiple of 32 bytes");
  static_assert(kOffset + TileData::kStoredBytes <= pto_detail::buffer_bytes(TileData::Loc),
                "TASSIGN: at this offset the tile runs past the end of its buffer");
  TASSIGN(tile, kOffset);
}

template <typename TileData, typename GlobalData, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TLOAD(TileData& dst, pto_detail::Operand<GlobalData> src,
                                 pto_detail::Operand<Events>... events) {
  static_assert((pto_detail::kIsTile<TileData> || is_conv_tile_v<TileData>)&&pto_detail::kIsTensor<GlobalData>,
                "TLOAD takes a tile, then a GlobalTensor");
  static_assert(TileData::Loc == TileType::Vec || TileData::Loc == TileType::Mat,
                "TLOAD: the destination must be a Vec or Mat tile");
  static_assert(sizeof(typename TileData::DType) == sizeof(typename GlobalData::DType),
                "TLOAD: the tile and the tensor must have elements of the same size");
  TSYNC(events...);
  if constexpr (is_conv_tile_v<TileData>) {
    static_assert(TileData::Loc == TileType::Mat && (pto_detail::kIsA5 || TileData::layout == GlobalData::layout),
                  "TLOAD: a ConvTile must be a Mat tile, and before the 950 have the tensor's layout");
    tilepod::front::load_conv_tile(dst.describe(), src.describe());
  } else {
    pto_detail::check_load<TileData, GlobalData>();
    tilepod::front::load(dst.describe(), src.describe());
  }
  return {};
}

// The variable arguments lead the template parameters.
#define TILEPOD_STORES(phase, ...)                                                                                    \
  template <__VA_ARGS__ typename TileData, typename GlobalData, AtomicType kAtomic = AtomicType::AtomicNone,          \
            ReluPreMode kRelu = ReluPreMode::NoRelu, TILEPOD_EVENTS>                                                  \
  TILEPOD_INLINE RecordEvent TSTORE(pto_detail::Operand<GlobalData> dst, const TileData& src,                         \
                                    pto_detail::Operand<Events>... events) {                                          \
    pto_detail::check_writable_strictly<GlobalData>();                                                                \
    TSYNC(events...);                                                                                                 \
    return pto_detail::store<phase, kAtomic, kRelu>(dst, src, pto_detail::NoScales{});                                \
  }                                                                                                                   \
  template <__VA_ARGS__ typename TileData, typename GlobalData, AtomicType kAtomic = AtomicType::AtomicNone,          \
            ReluPreMode kRelu = ReluPreMode::NoRelu, TILEPOD_EVENTS>                                                  \
  TILEPOD_INLINE RecordEvent TSTORE(pto_detail::Operand<GlobalData> dst, const TileData& src, std::uint64_t scale,    \
                                    pto_detail::Operand<Events>... events) {                                          \
    TSYNC(events...);                                                                                                 \
    return pto_detail::store<phase, kAtomic, kRelu>(dst, src, scale);                                                 \
  }                                                                                                                   \
  template <__VA_ARGS__ typename TileData, typename GlobalData, typename Table,                                       \
            AtomicType kAtomic = AtomicType::AtomicNone, ReluPreMode kRelu = ReluPreMode::NoRelu, TILEPOD_EVENTS>     \
  TILEPOD_INLINE RecordEvent TSTORE_FP(pto_detail::Operand<GlobalData> dst, const TileData& src, const Table& scales, \
                                       pto_detail::Operand<Events>... events) {                                       \
    TSYNC(events...);                                                                                                 \
    return pto_detail::store<phase, kAtomic, kRelu>(dst, src, scales);                                                \
  }
TILEPOD_STORES(STPhase::Unspecified, )
TILEPOD_STORES(kPhase, STPhase kPhase, )
#undef TILEPOD_STORES

template <typename TileData, typename GlobalData, AtomicType kAtomic = AtomicType::AtomicNone>
TILEPOD_INLINE void TSTORE_IMPL(pto_detail::Operand<GlobalData> dst, const TileData& src) {
  TSTORE<TileData, GlobalData, kAtomic>(dst, src);
}

}  // namespace pto
