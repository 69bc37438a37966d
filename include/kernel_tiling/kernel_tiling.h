// What hosts tell the high-level calls of Ascend C. Here only the shapes count.
#pragma once

#include <stdint.h>

namespace AscendC::tiling {

struct SoftMaxTiling {
  uint32_t srcM = 0, srcK = 0, srcSize = 0;
  uint32_t outMaxM = 0, outMaxK = 0, outMaxSize = 0;
  uint32_t splitM = 0, splitK = 0, splitSize = 0;
  uint32_t reduceM = 0, reduceK = 0, reduceSize = 0;
  uint32_t rangeM = 0, tailM = 0, tailSplitSize = 0, tailReduceSize = 0;
};
using LogSoftMaxTiling = SoftMaxTiling;

struct RmsNormTiling {
  uint32_t bLength = 0, sLength = 0, hLength = 0, originalHLength = 0;
  float reciprocalOfHLength = 0;
  uint32_t mainBshLength = 0, mainBsLength = 0, mainBsLengthAlign = 0, loopRound = 0;
  uint32_t inputTailPos = 0, tailBshLength = 0, tailBsLength = 0;
};

}  // namespace AscendC::tiling

using AscendC::tiling::LogSoftMaxTiling;
using AscendC::tiling::RmsNormTiling;
using AscendC::tiling::SoftMaxTiling;

// Programs pass these two on without looking inside, so only their sizes are the vendor's.
struct Mc2InitTiling {
  uint16_t queueNum, commBlockNum;
  uint8_t debugMode, reserved[59];
};

struct Mc2CcTiling {
  uint8_t skipLocalRankCopy, skipBufferWindowCopy, stepSize, commEngine, srcDataType, dstDataType, reserved[10];
  char groupName[128], algConfig[128];
  uint32_t opType, reduceType;
};
