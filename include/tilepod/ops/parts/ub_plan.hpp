// Lays tiles out in UB, and refuses at compile time what does not fit.
#pragma once

#include <pto/pto-inst.hpp>

namespace tilepod::ops {

/// Without the last 8 KiB, which some instructions use for scratch.
#ifdef PTO_NPU_ARCH_A5
constexpr uint32_t kUbBytes = 248 << 10;
#else
constexpr uint32_t kUbBytes = 184 << 10;
#endif

/// Stands for `kCount` tiles in a plan, such as the two sides of a ping-pong.
template <typename TileData, int kCount>
struct Several {
  using DType = typename TileData::DType;
  static constexpr int Numel = TileData::Numel;
};

namespace internal {

template <typename TileData>
inline constexpr uint32_t kTileBytes = TileData::Numel * sizeof(typename TileData::DType);
template <typename TileData>
inline constexpr uint32_t kPlannedBytes = kTileBytes<TileData>;
template <typename TileData, int kCount>
inline constexpr uint32_t kPlannedBytes<Several<TileData, kCount>> = kTileBytes<TileData>* kCount;

/// The compiler's message shows both numbers.
template <uint64_t kBytesNeeded, uint64_t kBytesInUb>
struct TilesFit {
  static_assert(kBytesNeeded <= kBytesInUb, "UbPlan: the tiles need more bytes than UB has");
  static constexpr uint32_t kEnd = kBytesNeeded;
};

}  // namespace internal

/// The entries lie one after the other from byte `kStart`.
template <uint32_t kStart, typename... Entries>
struct UbPlanAt {
  static_assert(kStart % 32 == 0, "UbPlan: the start must be a multiple of 32 bytes");
  static_assert(((internal::kTileBytes<Entries> % 32 == 0) && ...), "UbPlan: each tile must be a multiple of 32 bytes");

  static constexpr uint32_t kEnd =
      internal::TilesFit<(uint64_t{kStart} + ... + internal::kPlannedBytes<Entries>), kUbBytes>::kEnd;

  template <int kEntry>
  AICORE static constexpr uint32_t offset(int side = 0) {
    static_assert(kEntry >= 0 && kEntry < sizeof...(Entries), "UbPlan: there is no such entry");
    constexpr uint32_t kEntryBytes[] = {internal::kPlannedBytes<Entries>...};
    constexpr uint32_t kSideBytes[] = {internal::kTileBytes<Entries>...};
    uint32_t bytes = kStart + side * kSideBytes[kEntry];
    for (int earlier = 0; earlier < kEntry; ++earlier) bytes += kEntryBytes[earlier];
    return bytes;
  }

  template <int kEntry, typename TileData>
  AICORE static void place(TileData& tile, int side = 0) {
    constexpr uint32_t kSideBytes[] = {internal::kTileBytes<Entries>...};
    static_assert(internal::kTileBytes<TileData> <= kSideBytes[kEntry], "UbPlan: the tile is larger than its entry");
    pto::TASSIGN(tile, offset<kEntry>(side));
  }
};

template <typename... Entries>
using UbPlan = UbPlanAt<0, Entries...>;

}  // namespace tilepod::ops
