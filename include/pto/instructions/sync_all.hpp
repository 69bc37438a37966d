// Barriers between all cores of a kernel.
#pragma once

#include "pto/common/pto_tile.hpp"

// On the chip these tell the loader which cores a kernel needs. Here its attributes and its file's flags do.
#define PTO_SYNCALL_AIV_KERNEL_META(...) static_assert(true)
#define PTO_SYNCALL_AIC_KERNEL_META(...) static_assert(true)
#define PTO_SYNCALL_MIX_AIC_KERNEL_META(...) static_assert(true)

namespace pto {

enum class SyncCoreType : std::uint8_t { AIVOnly, AICOnly, Mix };
enum class SyncAllMode : std::uint8_t { Hard, Soft };

constexpr int SYNCALL_SOFT_WORKSPACE_INT32 = 16;

constexpr std::uint16_t getFFTSMsg(std::uint16_t mode, std::uint16_t id, std::uint16_t count = 1) {
  return (count & 0xf) | (mode & 0x3) << 4 | (id & 0xf) << 8;
}

enum CVSyncMode : std::uint16_t {
  C_ALL_CORE_SYNC = 0,
  V_ALL_CORE_SYNC = 0,
  V_SUBCORES_SYNC = 1,
  CV_CORE_SYNC = 2,
  CV_CORES_SYNC = 2
};

constexpr std::uint16_t _getFFTSMsg(CVSyncMode mode, std::uint16_t id, std::uint16_t count = 1) {
  return getFFTSMsg(mode, id, count);
}

template <SyncCoreType kCores = SyncCoreType::AIVOnly>
TILEPOD_INLINE void SYNCALL() {
  tilepod::front::sync_all(static_cast<tilepod::isa::CoreSet>(kCores));
}

template <SyncAllMode kMode, SyncCoreType kCores = SyncCoreType::AIVOnly, typename GlobalData>
TILEPOD_INLINE void SYNCALL(pto_detail::Operand<GlobalData> workspace, std::int32_t cores = 0) {
  static_assert(pto_detail::kIsTensor<GlobalData> && tilepod::kIsOneOf<typename GlobalData::DType, std::int32_t>,
                "SYNCALL: the workspace must be a GlobalTensor of int32_t");
  if constexpr (kMode == SyncAllMode::Hard) {
    SYNCALL<kCores>();
  } else {
    tilepod::front::sync_all(static_cast<tilepod::isa::CoreSet>(kCores), workspace.data(), cores);
  }
}

}  // namespace pto
