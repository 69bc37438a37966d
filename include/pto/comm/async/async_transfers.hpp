// TPUT_ASYNC and TGET_ASYNC: copies that a DMA engine makes while the core goes on.
#pragma once

#include "pto/comm/async/sdma/sdma_types.hpp"
#include "pto/comm/async/urma/urma_async_intrin.hpp"
#include "pto/comm/comm_types.hpp"
#include "pto/common/event.hpp"

namespace pto::comm {

struct AsyncSession {
  tilepod::front::DmaSession state;
  DmaEngine engine = DmaEngine::SDMA;
  bool valid = false;
};

struct AsyncEvent {
  std::uint64_t handle = 0;
  DmaEngine engine = DmaEngine::SDMA;

  constexpr AsyncEvent() = default;
  constexpr AsyncEvent(std::uint64_t posted, DmaEngine by) : handle(posted), engine(by) {}

  constexpr bool valid() const { return handle != 0; }
  TILEPOD_INLINE bool Wait(const AsyncSession& session) const {
    return tilepod::front::await_post(handle, session.state, true);
  }
  TILEPOD_INLINE bool Test(const AsyncSession& session) const {
    return tilepod::front::await_post(handle, session.state, false);
  }
};

}  // namespace pto::comm

namespace pto::pto_detail {

template <comm::DmaEngine kEngine>
constexpr void check_engine() {
  static_assert(kEngine != comm::DmaEngine::RDMA, "tilepod does not support the RDMA engine");
#ifndef PTO_URMA_SUPPORTED
  static_assert(kEngine != comm::DmaEngine::URMA, "Only the 950 has the URMA engine; build for dav-c310 or use SDMA");
#endif
}

template <comm::DmaEngine kEngine, bool kIsPut, typename Dst, typename Src>
TILEPOD_INLINE comm::AsyncEvent post(const Dst& dst, const Src& src, const comm::AsyncSession& session,
                                     std::uint32_t peer) {
  check_engine<kEngine>();
  static_assert(kSameElement<Dst, Src>, "The two sides of an async transfer must have the same element type");
  static_assert(Dst::layout == Src::layout, "The two sides of an async transfer must have the same layout");
  constexpr bool kIsUrma = kEngine == comm::DmaEngine::URMA;
  return {tilepod::front::post(dst.describe(), src.describe(), session.state, peer, kIsPut, kIsUrma), kEngine};
}

}  // namespace pto::pto_detail

namespace pto::comm {

template <DmaEngine kEngine = DmaEngine::SDMA, typename Scratch,
          std::enable_if_t<pto_detail::kIsTile<Scratch>, int> = 0>
TILEPOD_INLINE bool BuildAsyncSession(Scratch& scratch, std::uint8_t* workspace, AsyncSession& session,
                                      std::uint32_t sync_id = 0,
                                      const sdma::SdmaBaseConfig& config = {sdma::kDefaultSdmaBlockBytes, 0, 1},
                                      std::uint32_t channel_group = sdma::kAutoChannelGroupIdx) {
  static_assert(kEngine == DmaEngine::SDMA, "BuildAsyncSession: only an SDMA session takes a scratch tile");
  static_assert(Scratch::Loc == TileType::Vec, "BuildAsyncSession: the scratch tile must be a Vec tile");
  session = {{workspace, scratch.data(), Scratch::Numel * sizeof(typename Scratch::DType), sync_id, config.block_bytes,
              config.comm_block_offset, config.queue_num, channel_group}};
  return session.valid = tilepod::front::build_session(session.state);
}

template <DmaEngine kEngine>
TILEPOD_INLINE bool BuildAsyncSession(std::uint8_t* workspace, std::uint32_t peer, AsyncSession& session) {
  static_assert(kEngine != DmaEngine::SDMA, "BuildAsyncSession: an SDMA session needs a scratch tile");
  pto_detail::check_engine<kEngine>();
  session = {{workspace}, kEngine};
  session.state.peer = peer;
  session.state.is_urma = true;
  return session.valid = tilepod::front::build_session(session.state);
}

template <DmaEngine kEngine>
TILEPOD_INLINE bool BuildAsyncSession(std::uint8_t* workspace, AsyncSession& session) {
  return BuildAsyncSession<kEngine>(workspace, 0, session);
}

template <DmaEngine kEngine = DmaEngine::SDMA, typename Dst, typename Src, TILEPOD_EVENTS>
TILEPOD_INLINE AsyncEvent TPUT_ASYNC(pto_detail::Operand<Dst> dst, pto_detail::Operand<Src> src,
                                     const AsyncSession& session, pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  return pto_detail::post<kEngine, true>(dst, src, session, session.state.peer);
}

template <DmaEngine kEngine = DmaEngine::SDMA, typename Dst, typename Src, TILEPOD_EVENTS>
TILEPOD_INLINE AsyncEvent TGET_ASYNC(pto_detail::Operand<Dst> dst, pto_detail::Operand<Src> src,
                                     const AsyncSession& session, pto_detail::Operand<Events>... events) {
  TSYNC(events...);
  return pto_detail::post<kEngine, false>(dst, src, session, session.state.peer);
}

template <DmaEngine kEngine = DmaEngine::SDMA, typename Dst, typename Src, TILEPOD_EVENTS>
TILEPOD_INLINE AsyncEvent TPUT_ASYNC(pto_detail::Operand<Dst> dst, pto_detail::Operand<Src> src,
                                     const AsyncSession& session, std::uint32_t peer,
                                     pto_detail::Operand<Events>... events) {
  static_assert(pto_detail::kIsOnA5<Dst>, "TPUT_ASYNC: only the 950 takes a peer argument");
  TSYNC(events...);
  return pto_detail::post<kEngine, true>(dst, src, session, peer);
}

template <DmaEngine kEngine = DmaEngine::SDMA, typename Dst, typename Src, TILEPOD_EVENTS>
TILEPOD_INLINE AsyncEvent TGET_ASYNC(pto_detail::Operand<Dst> dst, pto_detail::Operand<Src> src,
                                     const AsyncSession& session, std::uint32_t peer,
                                     pto_detail::Operand<Events>... events) {
  static_assert(pto_detail::kIsOnA5<Dst>, "TGET_ASYNC: only the 950 takes a peer argument");
  TSYNC(events...);
  return pto_detail::post<kEngine, false>(dst, src, session, peer);
}

}  // namespace pto::comm
