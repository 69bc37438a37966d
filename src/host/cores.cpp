// What hosts ask about a chip's cores.
#include "device/cross_core_flags.hpp"
#include "host/call.hpp"
#include "runtime/rt.h"

namespace tilepod::host {

#pragma GCC visibility push(default)
extern "C" {

rtError_t rtGetAiCoreCount(uint32_t* count) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call& call) { non_null(count, "count") = call.pod().chip().cube_cores; });
}

rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* bytes) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call&) {
    non_null(address, "address") = reinterpret_cast<std::uintptr_t>(&device::flag_register);
    non_null(bytes, "bytes") = sizeof device::flag_register;
  });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tilepod::host
