// TSync_Custom and TMPipe: pipes between cube and vector cores, in which the kernel says when to wait and to signal.
#pragma once

#include "pto/instructions/memory.hpp"
#include "pto/instructions/pipes.hpp"
#include "pto/instructions/tile_moves.hpp"

namespace pto {

constexpr int kCvMaxCores = pto_detail::kIsA5 ? 36 : 25;
constexpr int kCvCommSlotBytes = 512;

/// A number below kCvMaxCores that no other running block has. The cores of a block all call it.
TILEPOD_INLINE int TSYNC_CVID(int /*block*/, std::uint8_t* /*mailboxes*/) {
  return tilepod::front::cube_core_of_block();
}

enum class SyncOpType : std::uint8_t { TSTORE_C2GM, TSTORE_V2GM, TMOV_C2UB, TINSERT_V2L1, TLOAD };

/// The producer calls allocate and record, and the consumer wait and free. It takes two flags.
template <SyncOpType kProducer, SyncOpType kConsumer = SyncOpType::TLOAD>
struct TSync_Custom {
  using Pipe = tilepod::isa::Pipe;
  static constexpr Pipe kWriter =
      kProducer == SyncOpType::TSTORE_C2GM || kProducer == SyncOpType::TMOV_C2UB ? Pipe::Fix : Pipe::Mte3;
  static constexpr Pipe kReader = kProducer == SyncOpType::TMOV_C2UB      ? Pipe::V
                                  : kProducer == SyncOpType::TINSERT_V2L1 ? Pipe::Mte1
                                                                          : Pipe::Mte2;

  TILEPOD_INLINE void allocate() const { tilepod::front::wait_for_partners("allocate", kWriter, flag_id + 1); }
  TILEPOD_INLINE void record() const { tilepod::front::signal_partners("record", kWriter, flag_id); }
  TILEPOD_INLINE void wait() const { tilepod::front::wait_for_partners("wait", kReader, flag_id); }
  TILEPOD_INLINE void free() const { tilepod::front::signal_partners("free", kReader, flag_id + 1); }

  std::uint16_t flag_id;
};

enum class FIFOType : std::uint8_t { GM_FIFO, VEC_FIFO, MAT_FIFO };

namespace pto_detail {

template <typename End, SyncOpType kProducer, std::uint8_t kFlag>
struct ManualEnd : End, TSync_Custom<kProducer> {
  ManualEnd() : TSync_Custom<kProducer>{kFlag} {}

  /// A tile may come in slices, which are numbered from 0.
  void setTileId(int tile, int slice_of_tile) {
    this->tileIndex = tile;
    slice = slice_of_tile > 0 ? slice_of_tile : 0;
  }

  int slice = 0;
};

}  // namespace pto_detail

/// Where the vector cores' tile is wider than the cube's, a slot holds as many of the cube's as fit side by side.
template <std::uint8_t kFlag, FIFOType kType, std::uint8_t kDepth, std::uint8_t kPeriod, typename Produced,
          typename Consumed, bool kHasUnitFlag = false, std::uint8_t kLocalDepth = 2>
class TMPipe {
  static constexpr bool kToVector = Produced::Loc == TileType::Acc;
  static constexpr bool kIsGlobal = kType == FIFOType::GM_FIFO;
  static_assert(kIsGlobal || pto_detail::kIsA5, "TMPipe: only the 950 has FIFOs in the consumer's buffer");
  static constexpr SyncOpType kRoute = kIsGlobal ? (kToVector ? SyncOpType::TSTORE_C2GM : SyncOpType::TSTORE_V2GM)
                                                 : (kToVector ? SyncOpType::TMOV_C2UB : SyncOpType::TINSERT_V2L1);
  using CubeTile = std::conditional_t<kToVector, Produced, Consumed>;
  using VectorTile = std::conditional_t<kToVector, Consumed, Produced>;
  using Element = typename Consumed::DType;
  static constexpr int kPanels = VectorTile::Cols > CubeTile::Cols ? VectorTile::Cols / CubeTile::Cols : 1;

 public:
  struct DataFiFo {
    static constexpr int fifoDepth = kDepth;
    static constexpr int fifoPeriod = kPeriod;
  };

  explicit TMPipe(std::uint32_t local_offset) : local_offset_(local_offset) {}
  template <typename T>
  explicit TMPipe(T* slots, std::uint32_t local_offset = 0)
      : slots_(reinterpret_cast<Element*>(slots)), local_offset_(local_offset) {}

  TILEPOD_INLINE void push(const Produced& tile) {
    if (prod.waits) prod.allocate();
    if constexpr (kIsGlobal) {
      for_each_panel(
          prod, tile, [](auto& global, auto& panel) __attribute__((always_inline)) {
            TSTORE<kHasUnitFlag && kToVector ? STPhase::Final : STPhase::Unspecified>(global, panel);
          });
    } else if constexpr (kToVector) {
      Tile<TileType::Vec, Element, Produced::Rows / 2, Consumed::Cols> slot;
      place(slot, prod.tileIndex % kDepth * kPanels);
      TINSERT<decltype(slot), Produced, AccToVecMode::DualModeSplitM>(slot, tile, 0, prod.slice * Produced::Cols);
    } else {
      Consumed slot;
      place(slot, prod.tileIndex % kDepth);
      TINSERT(slot, tile, ::get_subblockid() * Consumed::Rows / 2 + prod.slice * tile.GetValidRow(), 0);
    }
    if (prod.signals) prod.record();
  }

  TILEPOD_INLINE void pop(Consumed& tile) {
    if (cons.waits) cons.wait();
    if constexpr (kIsGlobal) {
      if constexpr (kLocalDepth > 0) place(tile, cons.tileIndex % kLocalDepth);
      for_each_panel(
          cons, tile, [](auto& global, auto& panel) __attribute__((always_inline)) { TLOAD(panel, global); });
      if (cons.signals) cons.free();
    } else {
      place(tile, cons.tileIndex % kDepth * kPanels + (kToVector ? cons.slice : 0));
    }
  }

  TILEPOD_INLINE void release() {
    if (!kIsGlobal && cons.signals) cons.free();
  }

  pto_detail::ManualEnd<pto_detail::Producer, kRoute, kFlag> prod;
  pto_detail::ManualEnd<pto_detail::Consumer, kRoute, kFlag> cons;

 private:
  template <typename TileData>
  TILEPOD_INLINE void place(TileData& tile, std::uint32_t index) const {
    tile.data() = static_cast<Element*>(tilepod::front::tile_address(static_cast<tilepod::isa::Space>(TileData::Loc),
                                                                     local_offset_ + index * Consumed::kStoredBytes));
  }

  template <typename End, typename TileData, typename Visit>
  TILEPOD_INLINE void for_each_panel(const End& end, TileData& tile, Visit visit) const {
    using Panel =
        GlobalTensor<Element, Shape<1, 1, 1, TileData::Rows, CubeTile::Cols>, Stride<1, 1, 1, CubeTile::Cols, 1>>;
    Element* first = slots_ + end.tileIndex % kDepth * kPanels * CubeTile::Numel + end.entry_offset / sizeof(Element);
    if constexpr (TileData::Loc != TileType::Vec) {
      Panel global(first);
      visit(global, tile);
    } else {
      for (int index = 0; index < kPanels; ++index) {
        Panel global(first + index * CubeTile::Numel);
        Tile<TileType::Vec, Element, TileData::Rows, TileData::Cols, BLayout::RowMajor, TileData::Rows, CubeTile::Cols>
            panel;
        panel.alias(tile, TileData::offset_of(0, index * CubeTile::Cols));
        visit(global, panel);
      }
    }
  }

  Element* slots_ = nullptr;
  std::uint32_t local_offset_;
};

template <typename TileData, typename Pipe, typename Pipe::DataFiFo* = nullptr, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TPUSH(const TileData& tile, Pipe& pipe, pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  pipe.push(tile);
  return {};
}

template <typename TileData, typename Pipe, typename Pipe::DataFiFo* = nullptr, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TPOP(TileData& tile, Pipe& pipe, pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  pipe.pop(tile);
  return {};
}

template <typename Pipe, typename Pipe::DataFiFo* = nullptr, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TFREE(Pipe& pipe, pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  pipe.release();
  return {};
}

}  // namespace pto
