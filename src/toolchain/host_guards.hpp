// Host code that a test of the device's macros leaves out, since the host's copy of a kernel file sees them too.
#pragma once

#include <string>
#include <string_view>

namespace tilepod::toolchain {

/// Whether one of the user's files in this preprocessed text tests `__CCE_AICORE__` or `__NPU_ARCH__`.
bool tests_device_macros(std::string_view preprocessed, std::string_view own_headers);

/// Flags that give the device's functions a mark for `warn_of_dropped_host_code`.
inline constexpr const char* kMarkAicore = "-DAICORE=aicore";
inline constexpr const char* kMarkAscendAicore = "-D__aicore__=aicore";

/// A warning for each file in which `host_view`, preprocessed without the device's macros, has a statement outside
/// device functions that `compiled` lacks.
std::string warn_of_dropped_host_code(std::string_view compiled, std::string_view host_view,
                                      std::string_view own_headers);

}  // namespace tilepod::toolchain
