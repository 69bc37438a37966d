// What hosts ask about a chip's cores.
#include "acl/acl_rt.h"
#include "host/acl/devices.hpp"
#include "machine/cross_core.hpp"
#include "runtime/rt.h"

namespace tilepod::host {
namespace {

std::int64_t attribute_of(const runtime::Device& device, aclrtDevAttr attribute) {
  const chip::Chip& chip = device.chip();
  switch (attribute) {
    case ACL_DEV_ATTR_AICORE_CORE_NUM:
    case ACL_DEV_ATTR_CUBE_CORE_NUM:
      return chip.cube_cores;
    case ACL_DEV_ATTR_VECTOR_CORE_NUM:
      return chip.vector_cores;
    case ACL_DEV_ATTR_LOCAL_MEM_PER_VECTOR_CORE:
      return chip.buffer_bytes[static_cast<int>(isa::Space::Ub)];
    case ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE:
      return static_cast<std::int64_t>(chip.memory_bytes);
    case ACL_DEV_ATTR_L2_CACHE_SIZE:
      return static_cast<std::int64_t>(chip.speeds.l2_size);
    case ACL_DEV_ATTR_PHY_CHIP_ID:
      return device.id();
    case ACL_DEV_ATTR_AICPU_CORE_NUM:
    case ACL_DEV_ATTR_IS_VIRTUAL:
      return 0;
    default:
      throw CallError(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "tilepod does not model attribute {}",
                      static_cast<int>(attribute));
  }
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

rtError_t rtGetAiCoreCount(uint32_t* count) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call& call) { non_null(count, "count") = call.pod().chip().cube_cores; });
}

aclError aclrtGetDeviceInfo(uint32_t device, aclrtDevAttr attribute, int64_t* value) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call&) {
    non_null(value, "value") = attribute_of(device_numbered(static_cast<int>(device)), attribute);
  });
}

aclError aclrtGetHardwareSyncAddr(void** address) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call&) { non_null(address, "address") = &machine::flag_register; });
}

rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* bytes) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call&) {
    non_null(address, "address") = reinterpret_cast<std::uintptr_t>(&machine::flag_register);
    non_null(bytes, "bytes") = sizeof machine::flag_register;
  });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tilepod::host
