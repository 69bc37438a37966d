// What the instructions that pass data through Vec tiles have in common.
#pragma once

#include "pto/comm/comm_types.hpp"
#include "pto/common/event.hpp"
#include "tilepod/front/comm.hpp"

namespace pto::pto_detail {

/// For tilepod's operators: nothing reads what a transfer leaves in this tile, so a plain run need not put it there.
template <typename TileData>
struct Scratch : TileData {
  using TileData::TileData;
};

template <typename TileData>
inline constexpr bool kIsScratch = false;
template <typename TileData>
inline constexpr bool kIsScratch<Scratch<TileData>> = true;

template <typename Dst, typename Src, typename TileData>
constexpr void check_staged() {
  check_writable_strictly<Dst, Src>();
  static_assert(kIsTensor<Dst> && kIsTensor<Src>, "The source and destination of a transfer must be GlobalTensors");
  static_assert(kSameElement<Dst, Src>, "The source and destination of a transfer must have the same element type");
  static_assert(kSameElement<TileData, Src>, "The staging tile of a transfer must have the tensors' element type");
  static_assert(TileData::Loc == TileType::Vec, "The staging tile of a transfer must be a Vec tile");
  static_assert(kSameLayout<TileData, Src>, "The staging tile of a transfer must have the layout of the tensors");
}

template <typename Dst, typename Src, typename TileData>
constexpr void check_transfer() {
  check_staged<Dst, Src, TileData>();
  static_assert(Dst::layout == Src::layout, "The source and destination of a transfer must have the same layout");
}

template <typename TileData>
TILEPOD_INLINE void keep_extents(TileData& tile, const tilepod::front::TileRef& after) {
  if constexpr (TileData::ValidRow == DYNAMIC) tile.RowMaskInternal = after.valid_rows;
  if constexpr (TileData::ValidCol == DYNAMIC) tile.ColMaskInternal = after.valid_cols;
}

/// Lends tiles to the runtime, and takes back the valid extents that chunking leaves in them.
template <typename TileData>
class Lent {
 public:
  explicit Lent(TileData& tile) : ping_(tile), pong_(nullptr), staging_{{tile.describe()}, 1, kIsScratch<TileData>} {}
  Lent(TileData& ping, TileData& pong)
      : ping_(ping), pong_(&pong), staging_{{ping.describe(), pong.describe()}, 2, kIsScratch<TileData>} {}
  Lent(const Lent&) = delete;
  Lent& operator=(const Lent&) = delete;
  ~Lent() {
    keep_extents(ping_, staging_.tiles[0]);
    if (pong_ != nullptr) keep_extents(*pong_, staging_.tiles[1]);
  }

  operator tilepod::front::Staging&() { return staging_; }

 private:
  TileData& ping_;
  TileData* pong_;
  tilepod::front::Staging staging_;
};

}  // namespace pto::pto_detail
