// `tilepod env`.
#pragma once

#include <string>

#include "toolchain/arguments.hpp"
#include "toolchain/installation.hpp"

namespace tilepod::toolchain {

/// POSIX shell commands after which a project written for the vendor's toolkit builds and runs with tilepod.
/// Throws UsageError if MPICH is missing, or if `pto_headers` is neither empty nor such a folder.
std::string shell_exports(const Installation& installation, const std::string& pto_headers);

/// As a shell would need it typed.
std::string shell_command(const Arguments& words);

}  // namespace tilepod::toolchain
