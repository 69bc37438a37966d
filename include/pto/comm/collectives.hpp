// TGATHER, TSCATTER, TBROADCAST and TREDUCE, which the root runs on behalf of a group.
#pragma once

#include "pto/comm/staging.hpp"
#include "pto/instructions/vector.hpp"

namespace pto::pto_detail {

template <comm::CollEngine kEngine, typename Entry>
tilepod::front::GroupRef describe_group(const comm::ParallelGroup<Entry>& group) {
  static_assert(kEngine == comm::CollEngine::AIV, "tilepod does not support the CCU engine");
  const auto describe = [](const void* tensors, int rank) {
    return static_cast<const Entry*>(tensors)[rank].describe();
  };
  return {group.tensors, describe, group.GetSize(), group.GetRootIdx()};
}

template <comm::CollEngine kEngine, typename Entry, typename Dst, typename TileData>
TILEPOD_INLINE RecordEvent reduce(const comm::ParallelGroup<Entry>& group, Operand<Dst> dst, TileData& accumulator,
                                  tilepod::front::Staging& staging, comm::ReduceOp op) {
  check_staged<Dst, Entry, TileData>();
  static_assert(kIsND<TileData>, "TREDUCE takes row-major tiles");
  static_assert(kHasVectorArithmetic<typename Dst::DType>,
                "TREDUCE takes int16_t, int32_t, half or float; the 950 adds bfloat16_t and the other integers up to "
                "32 bits");
  tilepod::front::TileRef sum = accumulator.describe();
  tilepod::front::reduce(describe_group<kEngine>(group), dst.describe(), sum, staging,
                         static_cast<tilepod::front::Reduction>(op));
  keep_extents(accumulator, sum);
  return {};
}

}  // namespace pto::pto_detail

namespace pto::comm {

// The three differ only in the runtime function that they call. Each has a one-tile and a ping-pong form.
#define TILEPOD_COLLECTIVE(NAME, function)                                                                             \
  template <CollEngine kEngine = CollEngine::AIV, typename Entry, typename Local, typename TileData, TILEPOD_EVENTS>   \
  TILEPOD_INLINE RecordEvent NAME(const ParallelGroup<Entry>& group, pto_detail::Operand<Local> local, TileData& tile, \
                                  pto_detail::Operand<Events>... events) {                                             \
    pto_detail::check_transfer<Local, Entry, TileData>();                                                              \
    TSYNC(events...);                                                                                                  \
    tilepod::front::function(pto_detail::describe_group<kEngine>(group), local.describe(), pto_detail::Lent(tile));    \
    return {};                                                                                                         \
  }                                                                                                                    \
  template <CollEngine kEngine = CollEngine::AIV, typename Entry, typename Local, typename TileData, TILEPOD_EVENTS>   \
  TILEPOD_INLINE RecordEvent NAME(const ParallelGroup<Entry>& group, pto_detail::Operand<Local> local, TileData& ping, \
                                  TileData& pong, pto_detail::Operand<Events>... events) {                             \
    pto_detail::check_transfer<Local, Entry, TileData>();                                                              \
    TSYNC(events...);                                                                                                  \
    tilepod::front::function(pto_detail::describe_group<kEngine>(group), local.describe(),                             \
                             pto_detail::Lent(ping, pong));                                                            \
    return {};                                                                                                         \
  }
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
TILEPOD_COLLECTIVE(TGATHER, gather)
TILEPOD_COLLECTIVE(TSCATTER, scatter)
TILEPOD_COLLECTIVE(TBROADCAST, broadcast)
// NOLINTEND(bugprone-macro-parentheses)
#undef TILEPOD_COLLECTIVE

template <CollEngine kEngine = CollEngine::AIV, typename Entry, typename Dst, typename TileData, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TREDUCE(const ParallelGroup<Entry>& group, pto_detail::Operand<Dst> dst,
                                   TileData& accumulator, TileData& received, ReduceOp op,
                                   pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  return pto_detail::reduce<kEngine>(group, dst, accumulator, pto_detail::Lent(received), op);
}

template <CollEngine kEngine = CollEngine::AIV, typename Entry, typename Dst, typename TileData, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TREDUCE(const ParallelGroup<Entry>& group, pto_detail::Operand<Dst> dst,
                                   TileData& accumulator, TileData& ping, TileData& pong, ReduceOp op,
                                   pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  return pto_detail::reduce<kEngine>(group, dst, accumulator, pto_detail::Lent(ping, pong), op);
}

}  // namespace pto::comm
