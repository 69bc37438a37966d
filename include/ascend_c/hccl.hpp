// HCCL's context, from which a kernel learns its rank and every rank's windows.
#pragma once

#include "ascend_c/entries/cores.hpp"

// NOLINTBEGIN(readability-identifier-naming): the vendor's names
namespace AscendC {

inline constexpr uint32_t HCCL_GROUP_ID_0 = 0;
inline constexpr uint32_t HCCL_MAX_RANK_NUM = 32;

/// Only RoCE has any.
struct IbVerbsData;

struct HcclCombineOpParam {
  uint64_t workSpace;
  uint64_t workSpaceSize;
  uint32_t rankId;
  uint32_t rankNum;
  uint64_t winSize;
  uint64_t windowsIn[HCCL_MAX_RANK_NUM];
  uint64_t windowsOut[HCCL_MAX_RANK_NUM];
};

template <uint32_t kGroup>
TILEPOD_INLINE uint8_t* GetHcclContext() {
  static_assert(kGroup <= 1, "A kernel has the groups 0 and 1");
  return static_cast<uint8_t*>(tilepod::ascend_c::hccl_context(kGroup));
}

template <uint32_t kGroup>
TILEPOD_INLINE void SetHcclContext(uint8_t* context) {
  static_assert(kGroup <= 1, "A kernel has the groups 0 and 1");
  tilepod::ascend_c::set_hccl_context(kGroup, context);
}

enum HcclServerType { HCCL_SERVER_TYPE_AICPU, HCCL_SERVER_TYPE_CCU = 5, HCCL_SERVER_TYPE_END };
using HcclHandle = int8_t;

/// It tells the windows. The tasks that it would hand to the chip's AI CPUs are refused.
template <HcclServerType kServer = HCCL_SERVER_TYPE_AICPU, const auto& kConfig = HCCL_GROUP_ID_0>
class Hccl {
 public:
  TILEPOD_INLINE void InitV2(uint8_t* context, const void* /*tiling*/) { Init(context); }
  TILEPOD_INLINE void Init(uint8_t* context, void* /*tiling*/ = nullptr) {
    mesh_ = static_cast<const HcclCombineOpParam*>(tilepod::ascend_c::mesh_behind(context));
  }
  TILEPOD_INLINE int32_t SetCcTilingV2(uint64_t /*offset*/) { return 0; }
  TILEPOD_INLINE int32_t SetCcTiling(void* /*tiling*/) { return 0; }
  template <bool kWaitsForTasks = true>
  TILEPOD_INLINE void Finalize() {}

  TILEPOD_INLINE uint32_t GetRankId() const { return mesh_->rankId; }
  TILEPOD_INLINE uint32_t GetRankDim() const { return mesh_->rankNum; }
  TILEPOD_INLINE uint8_t* GetWindowsInAddr(uint32_t rank) const { return window(0, rank); }
  TILEPOD_INLINE uint8_t* GetWindowsOutAddr(uint32_t rank) const { return window(kOutWindows, rank); }

#define TILEPOD_ROW(name)                                                                               \
  template <bool kCommits = false, typename... Arguments>                                               \
  TILEPOD_INLINE HcclHandle name(Arguments...) {                                                        \
    tilepod::ascend_c::refuse_call(#name,                                                               \
                                   "tilepod has no AI CPU to run an Hccl object's tasks; copy through " \
                                   "GetWindowsInAddr, or call HCCL from the host");                     \
  }
  TILEPOD_ROW(AllReduce)
  TILEPOD_ROW(AllGather)
  TILEPOD_ROW(ReduceScatter)
  TILEPOD_ROW(AlltoAll)
  TILEPOD_ROW(AlltoAllV)
  TILEPOD_ROW(AlltoAllvWrite)
  TILEPOD_ROW(BatchWrite)
  TILEPOD_ROW(Commit)
  TILEPOD_ROW(Wait)
  TILEPOD_ROW(Query)
#undef TILEPOD_ROW

 private:
  /// The record has a second list, which holds more than 32 ranks.
  static constexpr uint32_t kOutWindows = 64;

  TILEPOD_INLINE uint8_t* window(uint32_t list, uint32_t rank) const {
    uint8_t* const* windows = reinterpret_cast<uint8_t* const*>(&mesh_->winSize + 1);
    return rank < mesh_->rankNum ? windows[list + rank] : nullptr;
  }

  const HcclCombineOpParam* mesh_ = nullptr;
};

}  // namespace AscendC
// NOLINTEND(readability-identifier-naming)
