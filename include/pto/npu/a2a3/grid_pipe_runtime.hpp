// GridPipe: tiles between the blocks of a logical grid, through a window of global memory for each.
#pragma once

#include "pto/npu/a2a3/grid_intrinsic.hpp"

namespace pto {

template <typename TileData, int kSlotBytes, int kSlots>
struct GridPipe {
  static constexpr int kDirections = 5;
  static constexpr int kCounterBytes = 128;
  static constexpr int SlotBytes = kSlotBytes;
  static constexpr int SlotCount = kSlots;

  // A window has the counts of tiles that have come, then those of slots that receivers have freed, then the slots.
  std::uint32_t* arrivals(GridDirection way) const {
    return reinterpret_cast<std::uint32_t*>(window) + static_cast<int>(way);
  }
  std::uint32_t* departures(GridDirection way) const { return arrivals(way) + kDirections; }
  std::uint8_t* slot(GridDirection way, std::uint32_t tile) const {
    return window + kCounterBytes + (static_cast<std::size_t>(way) * kSlots + tile % kSlots) * kSlotBytes;
  }

  int neighbour(GridDirection way, int hops) const { return pto_detail::cell_towards(way, coord, shape, hops); }

  GridShape shape;
  GridCoord coord;
  std::uint8_t* window = nullptr;
  void* context = nullptr;
  std::uint32_t pushed[kDirections] = {};
  std::uint32_t popped[kDirections] = {};
};

namespace a2a3_grid {

template <typename Pipe>
void InitGridPipeFromWindow(Pipe& pipe, GridShape shape, GridCoord coord, std::uint8_t* window, void* context,
                            std::uint32_t /*pipe_id*/) {
  pipe = {shape, coord, window, context};
}

}  // namespace a2a3_grid

namespace pto_detail {

TILEPOD_INLINE void await_count(std::uint32_t* counter, std::uint32_t least) {
  comm::Signal signal(reinterpret_cast<std::int32_t*>(counter));
  comm::TWAIT(signal, static_cast<std::int32_t>(least), comm::WaitCmp::GE);
}

/// It follows all earlier work of the core.
TILEPOD_INLINE void publish_count(void* context, std::uint32_t* counter, int cell, std::uint32_t count) {
  comm::Signal signal(reinterpret_cast<std::int32_t*>(a2a3_grid_payload::RemoteCounterPtr(context, counter, cell)));
  pipe_barrier(PIPE_ALL);
  comm::TNOTIFY(signal, static_cast<std::int32_t>(count), comm::NotifyOp::Set);
}

/// Sends the pipe's next tile in that direction, but does not count it.
template <typename Pipe, typename TileData>
TILEPOD_INLINE void send_over_grid(Pipe& pipe, TileData& tile, GridDirection way, int hops) {
  const int receiver = pipe.neighbour(way, hops);
  if (receiver < 0) trap_with("TPUSH: the receiver lies past the edge of the grid");
  const std::uint32_t count = pipe.pushed[static_cast<int>(way)];
  if (count >= Pipe::SlotCount) await_count(pipe.departures(way), count + 1 - Pipe::SlotCount);
  const auto own_slot = reinterpret_cast<std::uint64_t>(pipe.slot(way, count));
  a2a3_grid_payload::CopyTileToNeighborSramSlot(
      {grid_sram_mock::MockGetNeighborSramAddr(pipe.context, own_slot, receiver)}, tile, Pipe::SlotBytes);
  publish_count(pipe.context, pipe.arrivals(way), receiver, count + 1);
}

}  // namespace pto_detail

template <GridDirection kWay, int kHops = 1, typename Pipe, typename TileData, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TPUSH(Pipe& pipe, TileData& tile, pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  pto_detail::send_over_grid(pipe, tile, kWay, kHops);
  ++pipe.pushed[static_cast<int>(kWay)];
  return {};
}

/// To every other cell of the row or column.
template <GridSpan kSpan, typename Pipe, typename TileData, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TPUSH(Pipe& pipe, TileData& tile, pto_detail::Operand<Events>... events) {
  using D = GridDirection;
  constexpr D kWays[] = {kSpan == GridSpan::ROW ? D::EAST : D::SOUTH, kSpan == GridSpan::ROW ? D::WEST : D::NORTH};
  TSYNC(events...);
  for (const D way : kWays) {
    for (int hops = 1; pipe.neighbour(way, hops) >= 0; ++hops) pto_detail::send_over_grid(pipe, tile, way, hops);
    ++pipe.pushed[static_cast<int>(way)];
  }
  return {};
}

/// Takes a tile that has travelled in that direction.
template <GridDirection kWay, int kHops = 1, typename Pipe, typename TileData, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TPOP(Pipe& pipe, TileData& tile, pto_detail::Operand<Events>... events) {
  const int sender = pipe.neighbour(kWay, -kHops);
  if (sender < 0) trap_with("TPOP: the sender lies past the edge of the grid");
  TSYNC(events...);
  const std::uint32_t count = pipe.popped[static_cast<int>(kWay)]++;
  pto_detail::await_count(pipe.arrivals(kWay), count + 1);
  const auto slot = reinterpret_cast<std::uint64_t>(pipe.slot(kWay, count));
  if (!grid_sram_mock::MockSramPopIsLocal(pipe.context, slot, Pipe::SlotBytes, pipe.neighbour(kWay, 0)))
    trap_with("TPOP: the slot lies outside this cell's own window");
  a2a3_grid_payload::CopyNeighborSramSlotToTile(tile, {slot}, Pipe::SlotBytes);
  pto_detail::publish_count(pipe.context, pipe.departures(kWay), sender, count + 1);
  return {};
}

}  // namespace pto
