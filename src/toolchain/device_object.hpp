// The device's copy of a kernel file, on its way into the same object as the host's copy.
#pragma once

#include <filesystem>

#include "toolchain/arguments.hpp"

namespace tilepod::toolchain {

struct DeviceSymbols {
  Arguments shared_variables;   // used by kernels; the host's definition must win
  Arguments private_variables;  // used by kernels, but local to the file, so the host's copy cannot be reached
};

/// The variables that the object's kernels can reach and that may change.
DeviceSymbols find_kernel_variables(const std::filesystem::path& object);

/// objcopy flags that leave the object with no global definition but the shared variables, and no initialiser but the
/// one that registers its kernels. What kernels cannot reach stays in as dead code: collecting it would leave line
/// tables at address 0, where they hide the lines of live code.
Arguments isolating_flags(const DeviceSymbols& symbols);

/// objcopy flags that send calls of the C library to the runtime's device versions.
Arguments redirecting_flags();

std::string demangled(const std::string& symbol);

}  // namespace tilepod::toolchain
