// TPipe: a ring of slots that carries tiles between a block's cube core and its vector cores.
#pragma once

#include "pto/instructions/outlet.hpp"
#include "tilepod/front/pipes.hpp"

namespace pto {

/// The 950 goes through global memory only in the last three.
enum Direction : std::uint8_t { DIR_C2V = 1, DIR_V2C, DIR_BOTH, DIR_V2C_CTRL, DIR_C2V_GM, DIR_V2C_GM, DIR_BOTH_GM };

enum class LayoutMode_t : std::uint8_t { NZ2NZ, NZ2ND, NZ2DN };
enum class ClipReluMode_t : std::uint8_t { NOCLIP_RELU, CLIP_RELU };

template <LayoutMode_t kLayout = LayoutMode_t::NZ2ND, QuantMode_t kQuant = QuantMode_t::NoQuant,
          ReluPreMode kRelu = ReluPreMode::NoRelu, STPhase kPhase = STPhase::Unspecified, std::uint8_t kSubBlock = 0,
          AtomicType kAtomic = AtomicType::AtomicNone, ClipReluMode_t kClip = ClipReluMode_t::NOCLIP_RELU,
          bool kSplitsChannels = false>
struct FixpipeParams {
  static constexpr LayoutMode_t LayoutMode = kLayout;
  static constexpr QuantMode_t QuantPre = kQuant;
  static constexpr ReluPreMode ReluMode = kRelu;
  static constexpr STPhase Phase = kPhase;
  static constexpr std::uint8_t SubBlockId = kSubBlock;
  static constexpr AtomicType AtomicT = kAtomic;
  static constexpr ClipReluMode_t ClipReluMode = kClip;
  static constexpr bool IsChannelSplit = kSplitsChannels;
};

namespace pto_detail {

struct Producer : tilepod::front::FifoEnd {
  void setAllocateStatus(bool is_on) { waits = is_on; }
  void setRecordStatus(bool is_on) { signals = is_on; }
  void setEntryOffset(std::int64_t bytes) { entry_offset = bytes; }
  bool getAllocateStatus() const { return waits; }
  bool getRecordStatus() const { return signals; }
  int getTileId() const { return static_cast<int>(tileIndex); }
};

struct Consumer : tilepod::front::FifoEnd {
  void setWaitStatus(bool is_on) { waits = is_on; }
  void setFreeStatus(bool is_on) { signals = is_on; }
  void setEntryOffset(std::int64_t bytes) { entry_offset = bytes; }
  bool getWaitStatus() const { return waits; }
  bool getFreeStatus() const { return signals; }
  int getTileId() const { return static_cast<int>(tileIndex); }
};

constexpr tilepod::front::Split split_of(TileSplitAxis axis) { return static_cast<tilepod::front::Split>(axis); }

struct Quantised {
  tilepod::ElementType element;
  Outlet::Scales scales;
};

/// The modes that take scales come in pairs, and the one with a table goes first.
constexpr Quantised quantised_by(QuantMode_t mode, tilepod::ElementType sums) {
  using E = tilepod::ElementType;
  if (mode == NoQuant) return {sums, Outlet::Scales::None};
  if (mode == F322F16 || mode == F322BF16) return {mode == F322F16 ? E::F16 : E::BF16, Outlet::Scales::None};
  const struct {
    QuantMode_t with_table;
    E element;
  } pairs[] = {{VREQ8, E::I8},          {VQF322B8_PRE, E::I8},     {VDEQF16, E::F16},
               {VQF322F16_PRE, E::F16}, {VQF322BF16_PRE, E::BF16}, {VQS322BF16_PRE, E::BF16},
               {VQF322F32_PRE, E::F32}, {VQF322HIF8_PRE, E::HiF8}, {VSHIFTS322S16, kIsA5 ? E::F8E4M3 : E::I16}};
  for (const auto& pair : pairs) {
    if (mode == pair.with_table) return {pair.element, Outlet::Scales::Table};
    if (mode == pair.with_table + 1) return {pair.element, Outlet::Scales::Word};
  }
  return {sums, Outlet::Scales::None};
}

template <typename T, typename = void>
inline constexpr bool kIsPipe = false;
template <typename T>
inline constexpr bool kIsPipe<T, std::void_t<typename T::RingFiFo>> = true;

template <typename Pipe, typename TileData>
using IfPipeAndTile = std::enable_if_t<kIsPipe<Pipe> && kIsTile<TileData>, int>;
template <typename GlobalData>
using IfTensor = std::enable_if_t<kIsTensor<GlobalData>, int>;

}  // namespace pto_detail

template <std::uint8_t kFlag, std::uint8_t kDirection, std::uint32_t kSlotBytes, std::uint32_t kSlots,
          std::uint32_t kLocalSlots = 2, bool kIsNoSplit = false, bool kHasUnitFlag = false>
struct TPipe {
  static_assert(kDirection != DIR_V2C_CTRL, "tilepod does not support pipes of control tiles");
  static_assert(kDirection >= DIR_C2V && kDirection <= DIR_BOTH_GM && kSlots >= 1,
                "A TPipe needs a Direction, and at least one slot");
  static_assert(kFlag + (kDirection % 4 == DIR_BOTH ? 4 : 2) <= 16,
                "A TPipe takes two of the 16 cross-core flags for each direction");

  using Producer = pto_detail::Producer;
  using Consumer = pto_detail::Consumer;
  struct RingFiFo {
    static constexpr std::uint32_t SLOT_SIZE = kSlotBytes;
    static constexpr std::uint32_t SLOT_NUM = kSlots;
    static constexpr std::uint32_t LOCAL_SLOT_NUM = kLocalSlots;
  };

  static constexpr std::uint32_t SyncPeriod = tilepod::front::sync_period_of(kSlots);
  static constexpr bool shouldWaitFree(std::uint32_t tile) { return tilepod::front::waits_for_space(kSlots, tile); }
  static constexpr bool shouldNotifyFree(std::uint32_t tile) { return tilepod::front::tells_of_space(kSlots, tile); }
  static constexpr std::uint32_t countPendingFreeCredits(std::uint32_t tiles) {
    return tilepod::front::unclaimed_space(kSlots, tiles);
  }

  /// The offsets are where the consumers' tiles lie, in UB and in L1.
  TPipe(void* slots, std::uint32_t ub_offset, std::uint32_t l1_offset)
      : fifo{kFlag,
             (kDirection & DIR_C2V) != 0,
             (kDirection & DIR_V2C) != 0,
             !pto_detail::kIsA5 || kDirection >= DIR_C2V_GM,
             kHasUnitFlag,
             kSlotBytes,
             kSlots,
             kLocalSlots,
             slots,
             ub_offset,
             l1_offset} {}
  TPipe(const TPipe&) = delete;
  TPipe& operator=(const TPipe&) = delete;
  TILEPOD_INLINE ~TPipe() { tilepod::front::close_fifo(fifo, prod, cons); }

  tilepod::front::Fifo fifo;
  Producer prod;
  Consumer cons;
};

/// `part` is the vector core whose share the tile is.
template <typename Pipe, typename TileData, TileSplitAxis kSplit, TILEPOD_EVENTS,
          pto_detail::IfPipeAndTile<Pipe, TileData> = 0>
TILEPOD_INLINE RecordEvent TPUSH(Pipe& pipe, const TileData& tile, std::int32_t part,
                                 pto_detail::Operand<Events>... events) {
  static_assert(TileData::Loc == TileType::Acc || TileData::Loc == TileType::Vec, "TPUSH takes an Acc or Vec tile");
  TSYNC(events...);
  tilepod::front::push_tile(pipe.fifo, pipe.prod, tile.describe(), pto_detail::split_of(kSplit), part, {},
                            tilepod::front::TensorLayout::ND, tilepod::element_of<typename TileData::DType>(), false);
  return {};
}

template <typename Pipe, typename TileData, TileSplitAxis kSplit, TILEPOD_EVENTS,
          pto_detail::IfPipeAndTile<Pipe, TileData> = 0>
TILEPOD_INLINE RecordEvent TPUSH(Pipe& pipe, const TileData& tile, pto_detail::Operand<Events>... events) {
  return TPUSH<Pipe, TileData, kSplit>(pipe, tile, -1, events...);
}

template <typename TileData, typename Pipe, TILEPOD_EVENTS, pto_detail::IfPipeAndTile<Pipe, TileData> = 0>
TILEPOD_INLINE RecordEvent TPUSH(const TileData& tile, Pipe& pipe, pto_detail::Operand<Events>... events) {
  return TPUSH<Pipe, TileData, TileSplitAxis::TILE_NO_SPLIT>(pipe, tile, events...);
}

template <typename Pipe, typename Acc, typename Config, TILEPOD_EVENTS, pto_detail::IfPipeAndTile<Pipe, Acc> = 0>
TILEPOD_INLINE RecordEvent TPUSH(Pipe& pipe, const Acc& tile, pto_detail::Operand<Events>... events) {
  using tilepod::front::TensorLayout;
  static_assert(Acc::Loc == TileType::Acc, "TPUSH with FixpipeParams takes an Acc tile");
  static_assert(Config::ClipReluMode == ClipReluMode_t::NOCLIP_RELU && !Config::IsChannelSplit,
                "tilepod does not support a clipped ReLU or split channels in TPUSH");
  constexpr pto_detail::Quantised kResult =
      pto_detail::quantised_by(Config::QuantPre, tilepod::element_of<typename Acc::DType>());
  constexpr TensorLayout kLayouts[] = {TensorLayout::NZ, TensorLayout::ND, TensorLayout::DN};
  TSYNC(events...);
  tilepod::front::push_tile(
      pipe.fifo, pipe.prod, tile.describe(), tilepod::front::Split::None, -1,
      {Config::ReluMode == ReluPreMode::NormalRelu, static_cast<tilepod::isa::UnitFlag>(Config::Phase),
       static_cast<tilepod::front::Sharing>(Config::SubBlockId), kResult.scales},
      kLayouts[static_cast<int>(Config::LayoutMode)], kResult.element, Config::AtomicT == AtomicType::AtomicAdd);
  return {};
}

/// The tile gets the address of a slot.
template <typename Pipe, typename TileData, TileSplitAxis kSplit, TILEPOD_EVENTS,
          pto_detail::IfPipeAndTile<Pipe, TileData> = 0>
TILEPOD_INLINE RecordEvent TPOP(Pipe& pipe, TileData& tile, std::int32_t part, pto_detail::Operand<Events>... events) {
  static_assert(TileData::Loc == TileType::Vec || TileData::Loc == TileType::Mat, "TPOP takes a Vec or Mat tile");
  TSYNC(events...);
  tile.data() = static_cast<typename TileData::TileDType>(
      tilepod::front::pop_tile(pipe.fifo, pipe.cons, tile.describe(), pto_detail::split_of(kSplit), part));
  return {};
}

template <typename Pipe, typename TileData, TileSplitAxis kSplit, TILEPOD_EVENTS,
          pto_detail::IfPipeAndTile<Pipe, TileData> = 0>
TILEPOD_INLINE RecordEvent TPOP(Pipe& pipe, TileData& tile, pto_detail::Operand<Events>... events) {
  return TPOP<Pipe, TileData, kSplit>(pipe, tile, -1, events...);
}

template <typename TileData, typename Pipe, TILEPOD_EVENTS, pto_detail::IfPipeAndTile<Pipe, TileData> = 0>
TILEPOD_INLINE RecordEvent TPOP(TileData& tile, Pipe& pipe, pto_detail::Operand<Events>... events) {
  return TPOP<Pipe, TileData, TileSplitAxis::TILE_NO_SPLIT>(pipe, tile, events...);
}

/// A tile that has come through global memory has freed its slot already.
template <typename Pipe, TileSplitAxis kSplit = TileSplitAxis::TILE_NO_SPLIT, TILEPOD_EVENTS,
          std::enable_if_t<pto_detail::kIsPipe<Pipe>, int> = 0>
TILEPOD_INLINE RecordEvent TFREE(Pipe& pipe, pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  tilepod::front::free_tile(pipe.fifo, pipe.cons);
  return {};
}

// With a GlobalTensor the kernel fills and reads the slot itself. TALLOC and TPOP point the tensor at this core's
// share.
template <typename Pipe, typename GlobalData, TileSplitAxis kSplit, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TALLOC(Pipe& pipe, GlobalData& slot, pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  slot.SetAddr(static_cast<typename GlobalData::DType*>(
      tilepod::front::allocate_slot(pipe.fifo, pipe.prod, slot.describe(), pto_detail::split_of(kSplit))));
  return {};
}

template <typename Pipe, typename GlobalData, TileSplitAxis kSplit, TILEPOD_EVENTS,
          pto_detail::IfTensor<GlobalData> = 0>
TILEPOD_INLINE RecordEvent TPUSH(Pipe& pipe, const GlobalData& /*slot*/, pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  tilepod::front::push_slot(pipe.fifo, pipe.prod);
  return {};
}

template <typename Pipe, typename GlobalData, TileSplitAxis kSplit, TILEPOD_EVENTS,
          pto_detail::IfTensor<GlobalData> = 0>
TILEPOD_INLINE RecordEvent TPOP(Pipe& pipe, GlobalData& slot, pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  slot.SetAddr(static_cast<typename GlobalData::DType*>(
      tilepod::front::pop_slot(pipe.fifo, pipe.cons, slot.describe(), pto_detail::split_of(kSplit))));
  return {};
}

template <typename Pipe, typename GlobalData, TileSplitAxis kSplit, TILEPOD_EVENTS,
          pto_detail::IfTensor<GlobalData> = 0>
TILEPOD_INLINE RecordEvent TFREE(Pipe& pipe, const GlobalData& /*slot*/, pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  tilepod::front::free_slot(pipe.fifo, pipe.cons);
  return {};
}

}  // namespace pto
