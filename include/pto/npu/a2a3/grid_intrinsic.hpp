// The cells of a logical grid of blocks, and the functions through which a program says where their windows lie.
#pragma once

#include "pto/pto-inst.hpp"

namespace pto {

enum class GridDirection : std::uint8_t { SOURCE, NORTH, EAST, WEST, SOUTH };
enum class GridSpan : std::uint8_t { ROW, COL };

struct GridShape {
  int gridRows = 0;
  int gridCols = 0;
};

struct GridCoord {
  int row = 0;
  int col = 0;
};

namespace pto_detail {

/// The cell that lies `hops` away, or -1 past the grid's edge.
constexpr int cell_towards(GridDirection way, GridCoord from, GridShape shape, int hops) {
  const int row = from.row + (way == GridDirection::SOUTH ? hops : way == GridDirection::NORTH ? -hops : 0);
  const int col = from.col + (way == GridDirection::EAST ? hops : way == GridDirection::WEST ? -hops : 0);
  return row >= 0 && row < shape.gridRows && col >= 0 && col < shape.gridCols ? row * shape.gridCols + col : -1;
}

}  // namespace pto_detail

constexpr bool CanPushK(GridDirection way, GridCoord from, GridShape shape, int hops) {
  return pto_detail::cell_towards(way, from, shape, hops) >= 0;
}

constexpr bool CanPopK(GridDirection way, GridCoord at, GridShape shape, int hops) {
  return CanPushK(way, at, shape, -hops);
}

struct neighbor_sram_addr {
  std::uint64_t value;
};

/// Equal windows that follow each other.
struct GmSramArena {
  /// -1 outside them all.
  constexpr int SegmentOf(std::uint64_t address) const {
    return address >= base && address - base < segBytes * numSegs ? static_cast<int>((address - base) / segBytes) : -1;
  }
  constexpr bool InSegment(int segment, std::uint64_t address, std::uint64_t bytes) const {
    return segment >= 0 && SegmentOf(address) == segment && (address - base) % segBytes + bytes <= segBytes;
  }

  std::uint64_t base = 0;
  std::uint64_t segBytes = 0;
  std::uint32_t numSegs = 0;
};

// The program defines what these two namespaces declare.
namespace grid_sram_mock {
std::uint64_t MockGetNeighborSramAddr(void* context, std::uint64_t own, std::int32_t cell);
void MockCopySramToNeighborSram(neighbor_sram_addr dst, neighbor_sram_addr src, std::uint32_t bytes,
                                std::uint64_t config);
void MockCopyNeighborSramToSram(neighbor_sram_addr dst, neighbor_sram_addr src, std::uint32_t bytes,
                                std::uint64_t config);
bool MockSramPopIsLocal(void* context, std::uint64_t slot, std::uint32_t bytes, std::int32_t cell);
}  // namespace grid_sram_mock

namespace a2a3_grid_payload {
std::uint32_t* RemoteCounterPtr(void* context, std::uint32_t* own, int cell);
template <typename TileData>
void CopyTileToNeighborSramSlot(neighbor_sram_addr slot, TileData& tile, int bytes);
template <typename TileData>
void CopyNeighborSramSlotToTile(TileData& tile, neighbor_sram_addr slot, int bytes);
}  // namespace a2a3_grid_payload

TILEPOD_INLINE void copy_sram_to_neighbor_sram(neighbor_sram_addr dst, neighbor_sram_addr src, std::uint32_t bytes,
                                               std::uint64_t config) {
  grid_sram_mock::MockCopySramToNeighborSram(dst, src, bytes, config);
}

TILEPOD_INLINE void copy_neighbor_sram_to_sram(neighbor_sram_addr dst, neighbor_sram_addr src, std::uint32_t bytes,
                                               std::uint64_t config) {
  grid_sram_mock::MockCopyNeighborSramToSram(dst, src, bytes, config);
}

}  // namespace pto
