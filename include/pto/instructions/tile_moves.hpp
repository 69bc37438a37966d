// TMOV, TEXTRACT and TINSERT: moves between the buffers of a core, and on the 950 between the cores of a block.
#pragma once

#include "pto/common/conv_tile.hpp"
#include "pto/instructions/outlet.hpp"
#include "pto/instructions/strict_moves.hpp"

namespace pto {
namespace pto_detail {

using tilepod::front::MoveKind;

template <typename Dst, typename Src, TileType kFrom, TileType... kTo>
inline constexpr bool kRoute = Src::Loc == kFrom && ((Dst::Loc == kTo) || ...);

/// It takes no tiles, so that it is compiled once for all their shapes.
template <MoveKind kKind, TileType kFrom, TileType kTo, typename From, typename To>
constexpr void check_route() {
  using T = TileType;
  constexpr bool kAnyMoveHas = (kFrom == T::Vec || kFrom == T::Acc) && (kTo == T::Vec || kTo == T::Mat) &&
                               (kIsA5 || (kFrom == T::Vec) == (kTo == T::Vec));
  constexpr bool kFeedsCube = kFrom == T::Mat && (kTo == T::Left || kTo == T::Right ||
                                                  (kIsA5 && (kTo == T::ScaleLeft || kTo == T::ScaleRight)));
  static_assert(kKind != MoveKind::Move || kAnyMoveHas || kFeedsCube ||
                    (kFrom == T::Mat && (kTo == T::Bias || kTo == T::Scaling)),
                "TMOV moves Mat to Left, Right, Bias or Scaling; Vec to Vec; and Acc to Mat. The 950 also moves Mat to "
                "its scales, Acc to Vec, and Vec to Mat");
  static_assert(kKind != MoveKind::Extract || kAnyMoveHas || kFeedsCube,
                "TEXTRACT copies from Mat to Left or Right, from Vec to Vec, or from Acc to Mat. The 950 also copies "
                "Mat to its scales, Acc to Vec, and Vec to Mat");
  static_assert(kKind != MoveKind::Insert || kAnyMoveHas,
                "TINSERT copies from Vec to Vec, or from Acc to Mat. The 950 also copies Acc to Vec, and Vec to Mat");
  static_assert(tilepod::kIsOneOf<From, std::remove_cv_t<To>> || kFrom == T::Acc ||
                    (kTo == T::Bias && tilepod::kIsOneOf<To, float> &&
                     (tilepod::kIsOneOf<From, half> || (kIsA5 && tilepod::kIsOneOf<From, bfloat16_t>))),
                "A move keeps the element type, except from an accumulator or from half to a float Bias tile");
}

/// A move that needs nothing but its tiles and a corner.
template <MoveKind kKind, typename Dst, typename Src>
TILEPOD_INLINE void move_plainly(const Dst& dst, const Src& src, [[maybe_unused]] int row, [[maybe_unused]] int col) {
  if constexpr (kKind == MoveKind::Move) {
    static_assert(Src::Loc == TileType::Vec || (Dst::Rows == Src::Rows && Dst::Cols == Src::Cols),
                  "TMOV: both tiles must have the same rows and columns; TEXTRACT copies a part");
    check_move_strictly<Dst, Src>();
    tilepod::front::move(dst.describe(), src.describe());
  } else {
    if constexpr (kIsStrict) check_move_to_l0_strictly<Dst, Src>();
    constexpr auto kMove = kKind == MoveKind::Extract ? tilepod::front::extract : tilepod::front::insert;
    if constexpr (kValuesInElement<typename Src::DType> == 1) {
      kMove(dst.describe(), src.describe(), row, col);
    } else {
      // Within UB the chip's library counts bytes of 4-bit floats, except in a window of fractals.
      using Window = std::conditional_t<kKind == MoveKind::Extract, Dst, Src>;
      using Whole = std::conditional_t<kKind == MoveKind::Extract, Src, Dst>;
      constexpr bool kIsSingle = Window::ValidRow == 1 && Window::ValidCol == 1;
      constexpr int kValues = (kIsND<Dst> || kIsSingle) && kRoute<Dst, Src, TileType::Vec, TileType::Vec> ? 1 : 2;
      kMove(dst.template describe<kValues>(), src.template describe<kValues>(),
            in_elements(row, Whole::kRunsAcross ? 1 : kValues), in_elements(col, Whole::kRunsAcross ? kValues : 1));
    }
  }
}

/// What a move's template arguments say.
template <MoveKind kKind, STPhase kPhase, ReluPreMode kRelu, AccToVecMode... kMode>
struct Move {
  template <typename Dst, typename Src, TILEPOD_EVENTS>
  static TILEPOD_INLINE RecordEvent whole(Dst& dst, const Src& src, Operand<Events>... events) {
    return part(dst, src, 0, 0, events...);
  }
  template <typename Dst, typename Src, typename Scales, TILEPOD_EVENTS, IfScales<Scales> = 0>
  static TILEPOD_INLINE RecordEvent whole(Dst& dst, const Src& src, const Scales& scales, Operand<Events>... events) {
    return part(dst, src, scales, 0, 0, events...);
  }
  template <typename Dst, typename Src, TILEPOD_EVENTS>
  static TILEPOD_INLINE RecordEvent part(Dst& dst, const Src& src, std::uint16_t row = 0, std::uint16_t col = 0,
                                         Operand<Events>... events) {
    if constexpr (Src::Loc == TileType::Acc || kRelu != ReluPreMode::NoRelu || sizeof...(kMode) > 0) {
      return part(dst, src, NoScales{}, row, col, events...);
    } else if constexpr (is_conv_tile_v<Src>) {
      static_assert(kRoute<Dst, Src, TileType::Mat, TileType::Right> && kSameElement<Dst, Src> &&
                        Src::layout >= Layout::FRACTAL_Z,
                    "A ConvTile moves only as FRACTAL_Z filters, from Mat to a Right tile of its element type");
      TSYNC(events...);
      tilepod::front::extract_filters(dst.describe(), src.describe(), row, col);
    } else {
      check_route<kKind, Src::Loc, Dst::Loc, typename Src::DType, typename Dst::DType>();
      TSYNC(events...);
      move_plainly<kKind>(dst, src, row, col);
    }
    return {};
  }
  template <typename Dst, typename Src, typename Scales, TILEPOD_EVENTS>
  static TILEPOD_INLINE RecordEvent part(Dst& dst, const Src& src, const Scales& scales, std::uint16_t row,
                                         std::uint16_t col, Operand<Events>... events) {
    check_route<kKind, Src::Loc, Dst::Loc, typename Src::DType, typename Dst::DType>();
    static_assert(sizeof...(kMode) == 0 || (kIsA5 && kRoute<Dst, Src, TileType::Acc, TileType::Vec>),
                  "An AccToVecMode moves Acc to Vec, on the 950");
    static_assert(
        ((kMode < AccToVecMode::DualModeSplitM || (kSameElement<Dst, Src> && std::is_same_v<Scales, NoScales>)) && ...),
        "An accumulator that both vector cores share keeps its element type, and takes no scales");
    if constexpr (kKind == MoveKind::Move) {
      static_assert(kIsA5 || (Dst::Rows == Src::Rows && Dst::Cols == Src::Cols),
                    "TMOV: both tiles must have the same rows and columns; TEXTRACT copies a part");
      check_move_strictly<Dst, Src>();
    }
    TSYNC(events...);
    const Outlet outlet = outlet_of<Src, typename Dst::DType, kPhase, kRelu>(scales, kMode...);
    tilepod::front::move_accumulator(kKind, dst.describe(), src.describe(), row, col, outlet);
    return {};
  }
};

template <typename First = void, typename... Others>
inline constexpr bool kStartsWithTile = kIsTile<First>;

template <typename Dst, typename Src, typename... Rest>
using IfPlainMove =
    std::enable_if_t<kIsTile<Dst> && (kIsTile<Src> || is_conv_tile_v<Src>)&&!kStartsWithTile<Rest...>, int>;

}  // namespace pto_detail

// After the two tiles come scales if there are any, the corner of a part, and events. The variable arguments lead the
// template parameters.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define TILEPOD_MOVES(name, kind, extent, phase, ...)                                                                  \
  template <__VA_ARGS__ typename Dst, typename Src, ReluPreMode kRelu = ReluPreMode::NoRelu, typename... Rest,         \
            pto_detail::IfPlainMove<Dst, Src, Rest...> = 0>                                                            \
  TILEPOD_INLINE RecordEvent name(Dst& dst, const Src& src, Rest&&... rest) {                                          \
    return pto_detail::Move<pto_detail::MoveKind::kind, phase, kRelu>::extent(dst, src, static_cast<Rest&&>(rest)...); \
  }                                                                                                                    \
  template <__VA_ARGS__ typename Dst, typename Src, AccToVecMode kMode, ReluPreMode kRelu = ReluPreMode::NoRelu,       \
            typename... Rest>                                                                                          \
  TILEPOD_INLINE RecordEvent name(Dst& dst, const Src& src, Rest&&... rest) {                                          \
    return pto_detail::Move<pto_detail::MoveKind::kind, phase, kRelu, kMode>::extent(dst, src,                         \
                                                                                     static_cast<Rest&&>(rest)...);    \
  }                                                                                                                    \
  template <__VA_ARGS__ typename Dst, typename Src, typename Table, AccToVecMode kMode,                                \
            ReluPreMode kRelu = ReluPreMode::NoRelu, typename... Rest>                                                 \
  TILEPOD_INLINE RecordEvent name(Dst& dst, const Src& src, const Table& scales, Rest&&... rest) {                     \
    return pto_detail::Move<pto_detail::MoveKind::kind, phase, kRelu, kMode>::extent(dst, src, scales,                 \
                                                                                     static_cast<Rest&&>(rest)...);    \
  }                                                                                                                    \
  template <__VA_ARGS__ typename Dst, typename Src, typename Table, ReluPreMode kRelu = ReluPreMode::NoRelu,           \
            typename... Rest>                                                                                          \
  TILEPOD_INLINE RecordEvent name##_FP(Dst& dst, const Src& src, const Table& scales, Rest&&... rest) {                \
    return pto_detail::Move<pto_detail::MoveKind::kind, phase, kRelu>::extent(dst, src, scales,                        \
                                                                              static_cast<Rest&&>(rest)...);           \
  }
TILEPOD_MOVES(TMOV, Move, whole, STPhase::Unspecified, )
TILEPOD_MOVES(TMOV, Move, whole, kPhase, STPhase kPhase, )
TILEPOD_MOVES(TEXTRACT, Extract, part, STPhase::Unspecified, )
TILEPOD_MOVES(TINSERT, Insert, part, STPhase::Unspecified, )
#undef TILEPOD_MOVES
// NOLINTEND(bugprone-macro-parentheses)

/// The chip cuts the copy into two or four, with the same result.
template <TInsertMode, typename Dst, typename Src, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TINSERT(Dst& dst, const Src& src, std::uint16_t row = 0, std::uint16_t col = 0,
                                   pto_detail::Operand<Events>... events) {
  static_assert(pto_detail::kRoute<Dst, Src, TileType::Vec, TileType::Mat> && pto_detail::kIsNZ<Src>,
                "TINSERT with a TInsertMode copies an NZ tile from Vec to Mat");
  return TINSERT(dst, src, row, col, events...);
}

template <typename First, typename Second, typename Src, TILEPOD_EVENTS, pto_detail::IfTiles<Src> = 0>
TILEPOD_INLINE RecordEvent TEXTRACT(First& first, Second& second, const Src& src, std::uint16_t first_row = 0,
                                    std::uint16_t first_col = 0, std::uint16_t second_row = 0,
                                    std::uint16_t second_col = 0, pto_detail::Operand<Events>... events) {
  static_assert(
      Src::Loc == TileType::Vec && pto_detail::kIsND<Src> && pto_detail::kIsNZ<First> && pto_detail::kIsNZ<Second>,
      "TEXTRACT into two tiles makes NZ tiles of a row-major Vec tile");
  TEXTRACT(first, src, first_row, first_col, events...);
  return TEXTRACT(second, src, second_row, second_col);
}

/// Puts the scales that TQUANT has made along `kAxis` into the cube's fractals.
template <int kAxis = 1, typename Dst, typename Src, typename Tmp, TILEPOD_EVENTS,
          pto_detail::IfTiles<Dst, Src, Tmp> = 0>
TILEPOD_INLINE RecordEvent TMOV(Dst& dst, const Src& src, const Tmp& /*tmp*/, pto_detail::Operand<Events>... events) {
  static_assert(
      pto_detail::kIsA5 && pto_detail::kRoute<Dst, Src, TileType::Vec, TileType::Vec> && pto_detail::kIsND<Src> &&
          Dst::isRowMajor && Dst::isInnerRowMajor && Dst::SFractalSize == TileConfig::fractalMxSize,
      "TMOV with a tile for scratch moves a row-major Vec tile into row-major fractals of 32 bytes, on the 950");
  TSYNC(events...);
  tilepod::front::arrange_scales(dst.describe(), src.describe(), kAxis == 0);
  return {};
}

}  // namespace pto
