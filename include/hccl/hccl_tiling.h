// The settings that a host passes to HcclAllocComResourceByTiling. They steer the chip's own engine for collectives,
// which kernels that use the windows directly do not need, so the runtime gives the same context for all of them.
#pragma once

#include <string>

#include "hccl/hccl_types.h"
#include "kernel_tiling/kernel_tiling.h"

namespace AscendC {

/// Every call returns 0 for success.
class Mc2CcTilingConfig {
 public:
  Mc2CcTilingConfig(std::string group, uint32_t operation, std::string algorithm, uint32_t reduction = 0,
                    uint8_t dst_type = 0, uint8_t src_type = 0, uint8_t engine = 0)
      : group_(std::move(group)), algorithm_(std::move(algorithm)) {
    SetOpType(operation);
    SetReduceType(reduction, dst_type, src_type);
    SetCommEngine(engine);
  }

  uint32_t SetGroupName(const std::string& group) { return keep(group_, group); }
  uint32_t SetAlgConfig(const std::string& algorithm) { return keep(algorithm_, algorithm); }
  uint32_t SetOpType(uint32_t operation) { return keep(task_.opType, operation); }
  uint32_t SetReduceType(uint32_t reduction, uint8_t dst_type = 0, uint8_t src_type = 0) {
    return keep(task_.reduceType, reduction) | keep(task_.dstDataType, dst_type) | keep(task_.srcDataType, src_type);
  }
  uint32_t SetCommEngine(uint8_t engine) { return keep(task_.commEngine, engine); }
  uint32_t SetStepSize(uint8_t step) { return keep(task_.stepSize, step); }
  uint32_t SetSkipLocalRankCopy(uint8_t skips) { return keep(task_.skipLocalRankCopy, skips); }
  uint32_t SetSkipBufferWindowCopy(uint8_t skips) { return keep(task_.skipBufferWindowCopy, skips); }
  uint32_t SetDebugMode(uint8_t mode) { return keep(shared_.debugMode, mode); }
  uint32_t SetQueueNum(uint16_t queues) { return keep(shared_.queueNum, queues); }
  uint32_t SetCommBlockNum(uint16_t blocks) { return keep(shared_.commBlockNum, blocks); }

  uint32_t GetTiling(Mc2InitTiling& tiling) const { return keep(tiling, shared_); }
  uint32_t GetTiling(Mc2CcTiling& tiling) const {
    if (group_.size() >= sizeof tiling.groupName || algorithm_.size() >= sizeof tiling.algConfig) return HCCL_E_PARA;
    tiling = task_;
    group_.copy(tiling.groupName, group_.size());
    algorithm_.copy(tiling.algConfig, algorithm_.size());
    return HCCL_SUCCESS;
  }

 private:
  template <typename T>
  static uint32_t keep(T& setting, const T& value) {
    setting = value;
    return HCCL_SUCCESS;
  }

  std::string group_;
  std::string algorithm_;
  Mc2InitTiling shared_{};
  Mc2CcTiling task_{};
};

}  // namespace AscendC
