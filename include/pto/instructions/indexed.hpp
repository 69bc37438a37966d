// MGATHER and MSCATTER: rows or elements of a table in global memory, by their indices.
#pragma once

#include "pto/common/event.hpp"
#include "pto/common/pto_tile.hpp"
#include "tilepod/front/indexed.hpp"

namespace pto {
namespace pto_detail {

using tilepod::front::Indexing;

template <typename TileData, typename Table, typename Indices>
constexpr void check_table() {
  static_assert(kIsTile<TileData> && kIsTensor<Table> && kSameElement<TileData, Table>,
                "MGATHER and MSCATTER take a tile and a GlobalTensor of one element type");
  static_assert(tilepod::kIsOneOf<typename Indices::DType, int32_t, uint32_t>,
                "The indices into a table must be int32_t or uint32_t");
  if constexpr (kIsTile<Indices>) {
    static_assert(TileData::Loc == TileType::Vec && Indices::Loc == TileType::Vec && !Indices::isBoxedLayout,
                  "With a tile of indices, MGATHER and MSCATTER take Vec tiles");
    static_assert(kIsA5 ? Table::layout == Layout::ND && !TileData::isBoxedLayout
                        : kSameLayout<TileData, Table> && Table::layout != Layout::DN && kIsND<Indices>,
                  "A table is ND, for a tile without fractals. Before the 950 tiles are row-major, and an NZ table "
                  "goes with an NZ tile");
  } else {
    static_assert(TileData::Loc == TileType::Mat && kIsNZ<TileData> && Table::layout == Layout::ND,
                  "With a GlobalTensor of indices, MGATHER fills an NZ Mat tile from an ND table");
  }
}

constexpr Indexing gathering(Coalesce mode, GatherOOB excess) {
  return {mode == Coalesce::Row, static_cast<Indexing::Excess>(excess)};
}

constexpr Indexing::Excess excess_of(ScatterOOB excess) {
  using Excess = Indexing::Excess;
  constexpr Excess kExcesses[] = {Excess::Fault, Excess::Drop, Excess::Clamp, Excess::Wrap};
  return kExcesses[static_cast<int>(excess)];
}

template <typename T>
constexpr bool scatters_with(ScatterAtomicOp atomic) {
  if (atomic == ScatterAtomicOp::None) return true;
  if (!kIsA5) return atomic == ScatterAtomicOp::Add && tilepod::kHasAtomicAdd<T>;
  return tilepod::kIsOneOf<T, int32_t, uint32_t, float> ||
         (atomic == ScatterAtomicOp::Add && tilepod::kIsOneOf<T, half, bfloat16_t>);
}

}  // namespace pto_detail

template <Coalesce kMode = Coalesce::Row, GatherOOB kExcess = GatherOOB::Undefined, typename Dst, typename Table,
          typename Indices, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent MGATHER(Dst& dst, pto_detail::Operand<Table> table, const Indices& indices,
                                   pto_detail::Operand<Events>... events) {
  pto_detail::check_table<Dst, Table, Indices>();
  TSYNC(events...);
  if constexpr (pto_detail::kIsTile<Indices>) {
    tilepod::front::gather_from_table(dst.describe(), table.describe(), indices.describe(),
                                      pto_detail::gathering(kMode, kExcess));
  } else {
    static_assert(kMode == Coalesce::Row, "MGATHER of elements into a Mat tile also takes a GlobalTensor for scratch");
    tilepod::front::gather_from_table(dst.describe(), table.describe(), indices.describe(), nullptr,
                                      pto_detail::gathering(kMode, kExcess));
  }
  return {};
}

/// With GatherExec::Simt both kinds of core call it. Here the cube core then does all the work.
template <Coalesce kMode = Coalesce::Elem, GatherOOB kExcess = GatherOOB::Undefined,
          GatherExec kExecutor = GatherExec::Scalar, typename Dst, typename Table, typename Indices, typename Scratch,
          TILEPOD_EVENTS, std::enable_if_t<pto_detail::kIsTensor<Scratch>, int> = 0>
TILEPOD_INLINE RecordEvent MGATHER(Dst& dst, pto_detail::Operand<Table> table, const Indices& indices,
                                   pto_detail::Operand<Scratch> scratch, pto_detail::Operand<Events>... events) {
  pto_detail::check_table<Dst, Table, Indices>();
  static_assert(kExecutor == GatherExec::Scalar || pto_detail::kIsA5, "MGATHER: only the 950 has GatherExec::Simt");
  TSYNC(events...);
  const tilepod::front::TensorRef staging = scratch.describe();
  tilepod::front::gather_from_table(dst.describe(), table.describe(), indices.describe(), &staging,
                                    pto_detail::gathering(kMode, kExcess));
  return {};
}

template <Coalesce kMode = Coalesce::Row, ScatterAtomicOp kAtomic = ScatterAtomicOp::None,
          ScatterOOB kExcess = ScatterOOB::Undefined, ScatterConflict kConflict = ScatterConflict::Last, typename Table,
          typename Src, typename Indices, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent MSCATTER(pto_detail::Operand<Table> table, const Src& src, const Indices& indices,
                                    pto_detail::Operand<Events>... events) {
  pto_detail::check_table<Src, Table, Indices>();
  static_assert(pto_detail::scatters_with<typename Src::DType>(kAtomic),
                "MSCATTER: the 910 only adds, in signed integers and floats. The 950 has every ScatterAtomicOp for 32 "
                "bits, and adds 16-bit floats");
  TSYNC(events...);
  tilepod::front::scatter_to_table(
      table.describe(), src.describe(), indices.describe(),
      {kMode == Coalesce::Row, pto_detail::excess_of(kExcess), static_cast<pto_detail::Indexing::Update>(kAtomic),
       kConflict == ScatterConflict::Last});
  return {};
}

}  // namespace pto
