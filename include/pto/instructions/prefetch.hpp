// Instructions that bring global memory into L2 ahead of its use.
#pragma once

#include "pto/comm/async/async_transfers.hpp"
#include "pto/instructions/memory.hpp"

namespace pto {

/// It loads into the tile, whose contents are then undefined.
template <typename TileData, typename GlobalData>
TILEPOD_INLINE RecordEvent TPREFETCH(TileData& dst, pto_detail::Operand<GlobalData> src) {
  static_assert(pto_detail::kIsTensor<GlobalData> && TileData::Loc == TileType::Vec && pto_detail::kIsND<TileData>,
                "TPREFETCH takes a row-major Vec tile, then a GlobalTensor");
  tilepod::front::prefetch(dst.describe(), src.describe());
  return {};
}

class PrefetchAsyncContext {
 public:
  explicit PrefetchAsyncContext(std::uint8_t* sdma_workspace = nullptr, comm::AsyncSession* shared = nullptr)
      : workspace(sdma_workspace), shared_(shared) {}

  comm::AsyncSession& GetSession() { return shared_ != nullptr ? *shared_ : session; }

  std::uint8_t* workspace;
  /// Unless it has an address, it takes the start of UB.
  Tile<TileType::Vec, std::uint8_t, 1, 256> scratchTile;
  comm::AsyncSession session;

 private:
  comm::AsyncSession* shared_;
};

template <typename GlobalData, TILEPOD_EVENTS>
TILEPOD_INLINE comm::AsyncEvent TPREFETCH_ASYNC(pto_detail::Operand<GlobalData> src, PrefetchAsyncContext& context,
                                                pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  comm::AsyncSession& session = context.GetSession();
  if (!session.valid) {
    if (context.scratchTile.data() == nullptr) TASSIGN(context.scratchTile, 0);
    comm::BuildAsyncSession(context.scratchTile, context.workspace, session);
  }
  return {tilepod::front::post_prefetch(src.describe(), session.state), comm::DmaEngine::SDMA};
}

}  // namespace pto
