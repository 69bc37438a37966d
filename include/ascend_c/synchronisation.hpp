// Flags between pipes, barriers through global memory, and the scalar unit's cache.
#pragma once

#include "ascend_c/entries/moves.hpp"
#include "ascend_c/tensors.hpp"

namespace tilepod::ascend_c {

/// A core's word in a workspace has a block to itself.
inline constexpr int32_t kWordsInBlock = 8;

struct Rounds {
  int32_t awaited;
  int32_t notified;
};
inline constexpr Rounds kFirstRounds{};

/// Of WaitPreBlock and NotifyNextBlock.
TILEPOD_INLINE Rounds& rounds_of_this_core() {
  return *static_cast<Rounds*>(copy_for_this_core(&kFirstRounds, sizeof(Rounds)));
}

}  // namespace tilepod::ascend_c

namespace AscendC {

template <HardEvent kEvent>
TILEPOD_INLINE void SetFlag(int32_t id) {
  tilepod::ascend_c::set_event(kEvent, id);
}

template <HardEvent kEvent>
TILEPOD_INLINE void WaitFlag(int32_t id) {
  tilepod::ascend_c::await_event(kEvent, id);
}

template <pipe_t kSource, pipe_t kDestination>
class TQueSync {
  static constexpr HardEvent kEvent =
      tilepod::ascend_c::event_between(tilepod::isa::Pipe(kSource), tilepod::isa::Pipe(kDestination));

 public:
  TILEPOD_INLINE static void SetFlag(TEventID id) { AscendC::SetFlag<kEvent>(id); }
  TILEPOD_INLINE static void WaitFlag(TEventID id) { AscendC::WaitFlag<kEvent>(id); }
};

TILEPOD_INLINE void SetSyncBaseAddr(uint64_t address) { set_ffts_base_addr(address); }

template <bool kVectorCoresOnly = true>
TILEPOD_INLINE void SyncAll(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& /*scratch*/,
                            int32_t cores = 0) {
  tilepod::ascend_c::on_vector::meet("SyncAll", workspace, cores);
}

#define TILEPOD_ROW(name, before, after)                                                                    \
  template <bool kVectorCoresOnly = true>                                                                   \
  TILEPOD_INLINE void name(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& /*scratch*/, \
                           int32_t core, int32_t id) {                                                      \
    using namespace tilepod::ascend_c;                                                                      \
    note_work_at(TPosition::VECCALC);                                                                       \
    int32_t* const word =                                                                                   \
        workspace.GetPhyAddr((GetBlockNum() * (kVectorCoresOnly ? 1 : 2) * id + core) * kWordsInBlock);     \
    await_word(#name, word, before, true);                                                                  \
    publish_word(#name, word, after);                                                                       \
  }
TILEPOD_ROW(IBSet, 0, 1)
TILEPOD_ROW(IBWait, 1, 0)
#undef TILEPOD_ROW

TILEPOD_INLINE void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& workspace,
                                                  const LocalTensor<int32_t>& /*scratch*/) {
  using namespace tilepod::ascend_c;
  rounds_of_this_core() = {};
  publish_word("InitDetermineComputeWorkspace", workspace.GetPhyAddr(GetBlockIdx() * kWordsInBlock), 0);
  on_vector::meet("InitDetermineComputeWorkspace", kNoTensor, 0);
}

TILEPOD_INLINE void WaitPreBlock(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& /*scratch*/) {
  using namespace tilepod::ascend_c;
  const int32_t round = ++rounds_of_this_core().awaited;
  if (GetBlockIdx() > 0)
    await_word("WaitPreBlock", workspace.GetPhyAddr((GetBlockIdx() - 1) * kWordsInBlock), round, false);
}

TILEPOD_INLINE void NotifyNextBlock(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& /*scratch*/) {
  using namespace tilepod::ascend_c;
  publish_word("NotifyNextBlock", workspace.GetPhyAddr(GetBlockIdx() * kWordsInBlock),
               ++rounds_of_this_core().notified);
}

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE, MAX };

/// One group of vector cores waits for another, through a workspace that starts as zeros.
template <PipeMode kMode>
class GroupBarrier {
  static constexpr uint32_t kBytesOfCore = 512;

 public:
  TILEPOD_INLINE GroupBarrier(uint8_t* workspace, uint32_t arriving, uint32_t waiting)
      : workspace_(workspace), arriving_(arriving), waiting_(waiting) {}

  TILEPOD_INLINE void Arrive(uint32_t index) {
    tilepod::ascend_c::publish_word("Arrive", word_of(index), ++rounds_.notified);
  }

  TILEPOD_INLINE void Wait(uint32_t /*index*/) {
    ++rounds_.awaited;
    for (uint32_t index = 0; index < arriving_; ++index)
      tilepod::ascend_c::await_word("Wait", word_of(index), rounds_.awaited, false);
  }

  TILEPOD_INLINE uint64_t GetWorkspaceLen() const { return uint64_t{Std::max(arriving_, waiting_)} * kBytesOfCore; }

 private:
  TILEPOD_INLINE int32_t* word_of(uint64_t index) const {
    return reinterpret_cast<int32_t*>(workspace_ + index * kBytesOfCore);
  }

  uint8_t* workspace_;
  uint32_t arriving_;
  uint32_t waiting_;
  tilepod::ascend_c::Rounds rounds_{};
};

// These let fused kernels overlap. Kernels that are launched one by one never do.
template <pipe_t kOnVector = PIPE_MTE3, pipe_t kOnCube = PIPE_FIX, bool kIsForced = false>
TILEPOD_INLINE void SetNextTaskStart() {}
template <bool kIsForced = false>
TILEPOD_INLINE void WaitPreTaskEnd() {}

enum class MemDsbT { ALL, DDR, UB, SEQ };
enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

template <MemDsbT kMemory>
TILEPOD_INLINE void DataSyncBarrier() {
  dsb(mem_dsb_t(kMemory));
}

template <typename T, CacheLine kExtent, DcciDst kTarget = DcciDst::CACHELINE_OUT>
TILEPOD_INLINE void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor) {
  dcci(tensor.GetPhyAddr(), static_cast<uint64_t>(kExtent), static_cast<uint64_t>(kTarget));
}

template <typename T, CacheLine kExtent, DcciDst kTarget>
TILEPOD_INLINE void DataCacheCleanAndInvalid(const LocalTensor<T>& /*tensor*/) {
  dcci(nullptr, static_cast<uint64_t>(kExtent), static_cast<uint64_t>(kTarget));
}

// Hints, on which no result depends.
template <typename T>
TILEPOD_INLINE void DataCachePreload(const GlobalTensor<uint64_t>& /*tensor*/, T /*byte*/) {}
TILEPOD_INLINE void ICachePreLoad(int64_t /*length*/) {}
TILEPOD_INLINE int64_t GetICachePreloadStatus() { return get_icache_prl_st(); }

}  // namespace AscendC

TILEPOD_INLINE void icache_preload(int64_t /*length*/) {}
