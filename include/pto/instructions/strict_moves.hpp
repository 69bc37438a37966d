// What the vendor's headers ask of the operands of a move, beyond what it needs to have a meaning.
#pragma once

#include "pto/common/pto_tile.hpp"

namespace pto::pto_detail {

template <typename TileData>
inline constexpr std::size_t kElementBytes = sizeof(typename TileData::DType);

template <typename... Tensors>
constexpr void check_writable_strictly() {
  TILEPOD_STRICTLY(!(std::is_const_v<Tensors> || ...), "An instruction cannot take a const GlobalTensor or signal");
}

template <typename TileData, typename GlobalData>
constexpr void check_load_strictly() {
  check_writable_strictly<GlobalData>();
  constexpr auto& kShape = GlobalData::staticShape;
  constexpr bool kMakesFractals = TileData::isBoxedLayout && TileData::Rows > 1 && GlobalData::layout != Layout::NZ;
  TILEPOD_STRICTLY(!kMakesFractals || (kShape[0] == 1 && kShape[1] == 1 && kShape[2] == 1),
                   "TLOAD: to turn ND into NZ or DN into ZN, the tensor's first three extents must be a static 1");
  TILEPOD_STRICTLY(kIsA5 || !kMakesFractals || kElementBytes<TileData> < 8,
                   "TLOAD: elements of 64 bits cannot be turned into fractals");
  TILEPOD_STRICTLY(kIsA5 || TileData::Loc != TileType::Vec || !kIsND<TileData> || TileData::Rows < 4096,
                   "TLOAD: a row-major Vec tile has fewer than 4096 rows");
  TILEPOD_STRICTLY(!kIsA5 || TileData::Loc != TileType::Mat || TileData::Numel <= 524288,
                   "TLOAD: on the 950 a Mat tile declares at most 524288 elements");
}

template <typename Dst, typename Src>
constexpr void check_move_to_l0_strictly() {
  if constexpr (Dst::Loc == TileType::Left || Dst::Loc == TileType::Right) {
    TILEPOD_STRICTLY((kIsA5 || tilepod::kIsOneOf<typename Src::DType, int8_t, half, bfloat16_t, float>),
                     "A Left or Right tile is filled from int8_t, half, bfloat16_t or float");
    TILEPOD_STRICTLY(kIsNZ<Src> || kIsZN<Src> || (Dst::Loc == TileType::Left && Src::Rows == 1 && Src::isRowMajor),
                     "A Left or Right tile is filled from an NZ or ZN tile, or a Left one from a single row");
    constexpr bool kTurnsBytes = kElementBytes<Src> == 1 && Src::isBoxedLayout && Src::SFractal != Dst::SFractal;
    TILEPOD_STRICTLY(kIsA5 || !kTurnsBytes || (Src::Rows | Src::Cols | Dst::Rows | Dst::Cols) % 32 == 0,
                     "To turn int8_t on its way into L0, the rows and columns of both tiles must be multiples of 32");
  }
}

template <typename Dst, typename Src>
constexpr void check_move_strictly() {
  check_move_to_l0_strictly<Dst, Src>();
  TILEPOD_STRICTLY(kIsA5 || (Dst::Rows == Src::Rows && Dst::Cols == Src::Cols),
                   "TMOV: both tiles must have the same rows and columns");
  TILEPOD_STRICTLY((kIsA5 || Src::Loc != TileType::Acc || kElementBytes<Dst> < 4),
                   "TMOV: an accumulator reaches a Mat tile only from float to half or bfloat16_t");
  TILEPOD_STRICTLY(Dst::Loc != TileType::Bias || (Src::Rows == 1 && Src::Cols * kElementBytes<Src> % 64 == 0),
                   "TMOV: a Bias tile is filled from one row of a multiple of 64 bytes");
  TILEPOD_STRICTLY(Dst::Loc != TileType::Scaling || kElementBytes<Dst> == 8,
                   "TMOV: a Scaling tile holds integers of 64 bits");
  TILEPOD_STRICTLY(Dst::Loc != TileType::Scaling || (Src::Rows == 1 && Src::Cols * kElementBytes<Src> % 128 == 0),
                   "TMOV: a Scaling tile is filled from one row of a multiple of 128 bytes");
}

}  // namespace pto::pto_detail
