// Instructions that bind tiles and move their contents.
#pragma once

#include "pto/common/event.hpp"
#include "pto/instructions/strict_moves.hpp"

namespace pto {
namespace pto_detail {

template <typename Dst, typename Src, TileType kFrom, TileType... kTo>
inline constexpr bool kRoute = Src::Loc == kFrom && ((Dst::Loc == kTo) || ...);

/// Whether an accumulator's elements can leave it as `To`.
template <typename Acc, typename To>
inline constexpr bool kLeavesAs =
    tilepod::kIsOneOf<typename Acc::DType, float> ? tilepod::kIsOneOf<To, float, half, bfloat16_t>
                                                  : tilepod::kIsOneOf<To, typename Acc::DType>;

}  // namespace pto_detail

template <typename Target, typename Address>
TILEPOD_INLINE void TASSIGN(Target& target, Address address) {
  if constexpr (pto_detail::kIsTensor<Target>) {
    static_assert(std::is_convertible_v<Address, typename Target::DType*>,
                  "TASSIGN: a GlobalTensor takes a pointer to its own element type");
    target.SetAddr(address);
  } else {
    static_assert(std::is_convertible_v<Address, std::uint64_t>, "TASSIGN: a tile takes a byte offset, as an integer");
    target.data() = static_cast<typename Target::TileDType>(tilepod::front::tile_address(
        static_cast<tilepod::isa::Space>(Target::Loc), static_cast<std::uint64_t>(address)));
  }
}

template <std::size_t kOffset, typename TileData>
TILEPOD_INLINE void TASSIGN(TileData& tile) {
  static_assert(kOffset % TileConfig::alignedSize == 0, "TASSIGN: the offset must be a multiple of 32 bytes");
  static_assert(kOffset + TileData::Numel * sizeof(typename TileData::DType) <= pto_detail::buffer_bytes(TileData::Loc),
                "TASSIGN: at this offset the tile runs past the end of its buffer");
  TASSIGN(tile, kOffset);
}

template <typename TileData, typename GlobalData, typename... Events, pto_detail::IfEvents<Events...> = 0>
TILEPOD_INLINE RecordEvent TLOAD(TileData& dst, pto_detail::Operand<GlobalData> src,
                                 pto_detail::Operand<Events>... events) {
  static_assert(pto_detail::kIsTile<TileData> && pto_detail::kIsTensor<GlobalData>,
                "TLOAD takes a tile, then a GlobalTensor");
  static_assert(TileData::Loc == TileType::Vec || TileData::Loc == TileType::Mat,
                "TLOAD: the destination must be a Vec or Mat tile");
  static_assert(sizeof(typename TileData::DType) == sizeof(typename GlobalData::DType),
                "TLOAD: the tile and the tensor must have elements of the same size");
  static_assert(
      pto_detail::kSameLayout<TileData, GlobalData> ||
          (TileData::Loc == TileType::Mat && ((pto_detail::kIsNZ<TileData> && GlobalData::layout == Layout::ND) ||
                                              (pto_detail::kIsZN<TileData> && GlobalData::layout == Layout::DN))),
      "TLOAD: the tile must have the tensor's layout; only a Mat tile can turn ND into NZ or DN into ZN");
  pto_detail::check_load_strictly<TileData, GlobalData>();
  TSYNC(events...);
  tilepod::front::load(dst.describe(), src.describe());
  return {};
}

template <STPhase kPhase, typename TileData, typename GlobalData, AtomicType kAtomic = AtomicType::AtomicNone,
          ReluPreMode kRelu = ReluPreMode::NoRelu, typename... Events, pto_detail::IfEvents<Events...> = 0>
TILEPOD_INLINE RecordEvent TSTORE(pto_detail::Operand<GlobalData> dst, const TileData& src,
                                  pto_detail::Operand<Events>... events) {
  static_assert(pto_detail::kIsTensor<GlobalData> && pto_detail::kIsTile<TileData>,
                "TSTORE takes a GlobalTensor, then a tile");
  using Stored = typename GlobalData::RawDType;
  if constexpr (TileData::Loc == TileType::Acc) {
    static_assert(pto_detail::kLeavesAs<TileData, Stored>,
                  "TSTORE: a float accumulator is stored as float, half or bfloat16_t, and an int32_t one as int32_t");
    static_assert(GlobalData::layout != Layout::DN, "TSTORE: an accumulator is stored to an ND or NZ tensor");
  } else {
    static_assert(TileData::Loc == TileType::Vec || (TileData::Loc == TileType::Mat && !pto_detail::kIsA5),
                  "TSTORE: the source must be a Vec or Acc tile, or before the 950 a Mat tile");
    static_assert(sizeof(typename TileData::DType) == sizeof(Stored),
                  "TSTORE: the tile and the tensor must have elements of the same size");
    static_assert(pto_detail::kSameLayout<TileData, GlobalData> || TileData::Rows == 1 || TileData::Cols == 1,
                  "TSTORE: the tile must have the tensor's layout, unless it is one row or one column");
  }
  static_assert(kAtomic == AtomicType::AtomicNone || tilepod::kHasAtomicAdd<Stored>,
                "TSTORE: an atomic add needs int8_t, int16_t, int32_t, half, bfloat16_t or float");
  static_assert(kRelu == ReluPreMode::NoRelu || TileData::Loc == TileType::Acc,
                "TSTORE: ReLU applies only to an accumulator");
  pto_detail::check_writable_strictly<GlobalData>();
  TSYNC(events...);
  tilepod::front::store(dst.describe(), src.describe(), kAtomic == AtomicType::AtomicAdd,
                        kRelu == ReluPreMode::NormalRelu, static_cast<tilepod::isa::UnitFlag>(kPhase));
  return {};
}

template <typename TileData, typename GlobalData, AtomicType kAtomic = AtomicType::AtomicNone,
          ReluPreMode kRelu = ReluPreMode::NoRelu, typename... Events, pto_detail::IfEvents<Events...> = 0>
TILEPOD_INLINE RecordEvent TSTORE(pto_detail::Operand<GlobalData> dst, const TileData& src,
                                  pto_detail::Operand<Events>... events) {
  return TSTORE<STPhase::Unspecified, TileData, GlobalData, kAtomic, kRelu>(dst, src, events...);
}

template <typename TileData, typename GlobalData, AtomicType = AtomicType::AtomicNone,
          ReluPreMode = ReluPreMode::NoRelu, typename... Events>
RecordEvent TSTORE(pto_detail::Operand<GlobalData> /*dst*/, const TileData& /*src*/, std::uint64_t /*scale*/,
                   pto_detail::Operand<Events>...) {
  static_assert(pto_detail::kNever<TileData>, "TSTORE: tilepod does not support quantisation");
  return {};
}

template <typename TileData, typename GlobalData, AtomicType kAtomic = AtomicType::AtomicNone>
TILEPOD_INLINE void TSTORE_IMPL(pto_detail::Operand<GlobalData> dst, const TileData& src) {
  TSTORE<TileData, GlobalData, kAtomic>(dst, src);
}

template <typename Dst, typename Src, AccToVecMode kMode, ReluPreMode kRelu = ReluPreMode::NoRelu, typename... Events,
          pto_detail::IfEvents<Events...> = 0>
TILEPOD_INLINE RecordEvent TMOV(Dst& dst, const Src& src, pto_detail::Operand<Events>... events) {
  static_assert(pto_detail::kIsA5 && pto_detail::kRoute<Dst, Src, TileType::Acc, TileType::Vec>,
                "TMOV with an AccToVecMode moves Acc to Vec, on the 950");
  static_assert(kMode >= AccToVecMode::DualModeSplitM ? pto_detail::kSameElement<Dst, Src>
                                                      : pto_detail::kLeavesAs<Src, typename Dst::DType>,
                "TMOV keeps an accumulator's element type, except from float to 16 bits for a single vector core");
  TSYNC(events...);
  tilepod::front::move_to_vector_cores(dst.describe(), src.describe(), static_cast<tilepod::front::Sharing>(kMode),
                                       kRelu == ReluPreMode::NormalRelu);
  return {};
}

template <typename Dst, typename Src, ReluPreMode kRelu = ReluPreMode::NoRelu, typename... Events,
          pto_detail::IfEvents<Events...> = 0>
TILEPOD_INLINE RecordEvent TMOV(Dst& dst, const Src& src, pto_detail::Operand<Events>... events) {
  using T = TileType;
  static_assert(
      pto_detail::kRoute<Dst, Src, T::Mat, T::Left, T::Right, T::Bias, T::Scaling> ||
          pto_detail::kRoute<Dst, Src, T::Vec, T::Vec> || pto_detail::kRoute<Dst, Src, T::Acc, T::Mat>,
      "TMOV moves Mat to Left, Right, Bias or Scaling; Vec to Vec; and Acc to Mat. The 950's Acc to Vec needs an "
      "AccToVecMode, and tilepod does not support its Vec to Mat");
  static_assert(Src::Loc == T::Vec || (Dst::Rows == Src::Rows && Dst::Cols == Src::Cols),
                "TMOV: both tiles must have the same rows and columns; TEXTRACT copies a part");
  static_assert(pto_detail::kSameElement<Dst, Src> ||
                    (Src::Loc == T::Acc && pto_detail::kLeavesAs<Src, typename Dst::DType>) ||
                    (Dst::Loc == T::Bias && tilepod::kIsOneOf<typename Src::DType, half> &&
                     tilepod::kIsOneOf<typename Dst::DType, float>),
                "TMOV keeps the element type, except from a float accumulator or from half to a float Bias tile");
  static_assert(kRelu == ReluPreMode::NoRelu || Src::Loc == T::Acc, "TMOV: ReLU applies only to an accumulator");
  pto_detail::check_move_strictly<Dst, Src>();
  TSYNC(events...);
  tilepod::front::move(dst.describe(), src.describe(), kRelu == ReluPreMode::NormalRelu);
  return {};
}

template <typename Dst, typename Src, ReluPreMode = ReluPreMode::NoRelu, typename... Events>
RecordEvent TMOV(Dst& /*dst*/, const Src& /*src*/, std::uint64_t /*scale*/, pto_detail::Operand<Events>...) {
  static_assert(pto_detail::kNever<Src>, "TMOV: tilepod does not support quantisation");
  return {};
}

template <typename Dst, typename Src, typename... Events, pto_detail::IfEvents<Events...> = 0>
TILEPOD_INLINE RecordEvent TEXTRACT(Dst& dst, const Src& src, std::uint16_t row = 0, std::uint16_t col = 0,
                                    pto_detail::Operand<Events>... events) {
  static_assert(pto_detail::kRoute<Dst, Src, TileType::Mat, TileType::Left, TileType::Right> ||
                    pto_detail::kRoute<Dst, Src, TileType::Vec, TileType::Vec>,
                "TEXTRACT copies from Mat to Left or Right, or from Vec to Vec");
  static_assert(pto_detail::kSameElement<Dst, Src>, "TEXTRACT: both tiles must have the same element type");
  pto_detail::check_move_to_l0_strictly<Dst, Src>();
  TSYNC(events...);
  tilepod::front::extract(dst.describe(), src.describe(), row, col);
  return {};
}

}  // namespace pto
