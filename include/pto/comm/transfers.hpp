// TPUT and TGET: copies between ranks through a Vec tile.
#pragma once

#include "pto/comm/staging.hpp"

namespace pto::comm {

template <AtomicType kAtomic = AtomicType::AtomicNone, typename Dst, typename Src, typename TileData, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TPUT(pto_detail::Operand<Dst> dst, pto_detail::Operand<Src> src, TileData& tile,
                                pto_detail::Operand<Events>... events) {
  pto_detail::check_transfer<Dst, Src, TileData>();
  static_assert(kAtomic == AtomicType::AtomicNone || tilepod::kHasAtomicAdd<typename Dst::DType>,
                "TPUT: an atomic add needs int8_t, int16_t, int32_t, half, bfloat16_t or float");
  TSYNC(events...);
  tilepod::front::put(dst.describe(), src.describe(), pto_detail::Lent(tile), kAtomic == AtomicType::AtomicAdd);
  return {};
}

template <typename Dst, typename Src, typename TileData, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TPUT(pto_detail::Operand<Dst> dst, pto_detail::Operand<Src> src, TileData& tile,
                                AtomicType atomic, pto_detail::Operand<Events>... events) {
  pto_detail::check_transfer<Dst, Src, TileData>();
  TILEPOD_STRICTLY(tilepod::kHasAtomicAdd<typename Dst::DType>,
                   "TPUT: an AtomicType at run time needs int8_t, int16_t, int32_t, half, bfloat16_t or float");
  TSYNC(events...);
  tilepod::front::put(dst.describe(), src.describe(), pto_detail::Lent(tile), atomic == AtomicType::AtomicAdd);
  return {};
}

template <AtomicType kAtomic = AtomicType::AtomicNone, typename Dst, typename Src, typename TileData, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TPUT(pto_detail::Operand<Dst> dst, pto_detail::Operand<Src> src, TileData& ping,
                                TileData& pong, pto_detail::Operand<Events>... events) {
  pto_detail::check_transfer<Dst, Src, TileData>();
  static_assert(kAtomic == AtomicType::AtomicNone || tilepod::kHasAtomicAdd<typename Dst::DType>,
                "TPUT: an atomic add needs int8_t, int16_t, int32_t, half, bfloat16_t or float");
  TSYNC(events...);
  tilepod::front::put(dst.describe(), src.describe(), pto_detail::Lent(ping, pong), kAtomic == AtomicType::AtomicAdd);
  return {};
}

template <typename Dst, typename Src, typename TileData, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TGET(pto_detail::Operand<Dst> dst, pto_detail::Operand<Src> src, TileData& tile,
                                pto_detail::Operand<Events>... events) {
  pto_detail::check_transfer<Dst, Src, TileData>();
  TSYNC(events...);
  tilepod::front::get(dst.describe(), src.describe(), pto_detail::Lent(tile));
  return {};
}

template <typename Dst, typename Src, typename TileData, TILEPOD_EVENTS>
TILEPOD_INLINE RecordEvent TGET(pto_detail::Operand<Dst> dst, pto_detail::Operand<Src> src, TileData& ping,
                                TileData& pong, pto_detail::Operand<Events>... events) {
  pto_detail::check_transfer<Dst, Src, TileData>();
  TSYNC(events...);
  tilepod::front::get(dst.describe(), src.describe(), pto_detail::Lent(ping, pong));
  return {};
}

}  // namespace pto::comm
