// What hosts of Ascend C ask about the chip.
#include "ascend_c/entries/buffers.hpp"
#include "runtime/pod.hpp"
#include "tiling/platform/platform_ascendc.h"

namespace platform_ascendc {
namespace {

const tilepod::chip::Chip& this_chip() { return tilepod::runtime::Pod::get().chip(); }

}  // namespace

uint32_t PlatformAscendC::GetCoreNumAic() { return this_chip().cube_cores; }
uint32_t PlatformAscendC::GetCoreNumAiv() { return this_chip().vector_cores; }
NpuArch PlatformAscendC::GetCurNpuArch() { return this_chip().is_a5 ? NpuArch::DAV_3510 : NpuArch::DAV_2201; }
uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() { return tilepod::ascend_c::kSystemWorkspaceBytes; }

void PlatformAscendC::GetCoreMemSize(CoreMemType memory, uint64_t& bytes) const {
  using enum tilepod::isa::Space;
  static constexpr std::array kSpaces = {L0A, L0B, L0C, L1, Global, Ub, Global, Scaling, Bias, Global};
  const tilepod::isa::Space space = kSpaces.at(static_cast<int>(memory));
  if (space != Global) {
    bytes = this_chip().buffer_bytes[static_cast<int>(space)] - (space == Ub ? reserved_bytes_ : 0);
  } else {
    bytes = memory == CoreMemType::L2    ? static_cast<uint64_t>(this_chip().speeds.l2_size)
            : memory == CoreMemType::HBM ? this_chip().memory_bytes
                                         : 0;
  }
}

void PlatformAscendC::GetCoreMemBw(CoreMemType memory, uint64_t& bandwidth) {
  const tilepod::chip::Speeds& speeds = this_chip().speeds;
  const double of_chip = memory == CoreMemType::L2    ? speeds.l2_bandwidth
                         : memory == CoreMemType::HBM ? speeds.hbm_bandwidth
                                                      : 0;
  bandwidth = static_cast<uint64_t>(1000 * of_chip / speeds.clock / this_chip().cube_cores);
}

PlatformAscendC* PlatformAscendCManager::GetInstance(const char* /*soc_version*/) {
  static PlatformAscendC platform;
  return &platform;
}

}  // namespace platform_ascendc
