// What hosts ask about the chip before they choose a kernel's blocks and tiles.
#pragma once

#include <stdint.h>

enum class NpuArch : uint32_t { DAV_2201 = 2201, DAV_3510 = 3510, DAV_RESV = 0xffff };

#pragma GCC visibility push(default)
namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
// clang-format off
enum class SocVersion {
  ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_95 = ASCEND950, ASCEND910_93,
  RESERVED_VERSION = 99999,
};
// clang-format on

class PlatformAscendC {
 public:
  static uint32_t GetCoreNumAic();
  static uint32_t GetCoreNumAiv();
  static uint32_t GetCoreNum() { return GetCoreNumAiv(); }
  /// Only chips for inference have cores of that third kind.
  static uint32_t GetCoreNumVector() { return 0; }
  static NpuArch GetCurNpuArch();
  /// An A3 answers as an A2.
  static SocVersion GetSocVersion() {
    return GetCurNpuArch() == NpuArch::DAV_2201 ? SocVersion::ASCEND910B : SocVersion::ASCEND950;
  }
  static uint32_t GetLibApiWorkSpaceSize();
  static uint32_t GetResGroupBarrierWorkSpaceSize() { return 512 * GetCoreNumAiv(); }

  void GetCoreMemSize(CoreMemType memory, uint64_t& bytes) const;
  /// For one core, in bytes a cycle.
  static void GetCoreMemBw(CoreMemType memory, uint64_t& bandwidth);
  void ReserveLocalMemory(ReservedSize size) { reserved_bytes_ = 8192 << static_cast<int>(size); }

  /// The blocks of a mixed kernel whose vector cores take a slice each.
  static uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) {
    const uint32_t ratio = cube_cores == 0 || cube_cores > vector_cores ? 1 : vector_cores / cube_cores;
    return (slices + ratio - 1) / ratio;
  }
  static uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) {
    return CalcTschNumBlocks(slices, cube_cores, vector_cores);
  }

 private:
  uint32_t reserved_bytes_ = 0;
};

class PlatformAscendCManager {
 public:
  /// It is always the chip that the program runs on.
  static PlatformAscendC* GetInstance(const char* soc_version = nullptr);
};

}  // namespace platform_ascendc
#pragma GCC visibility pop
