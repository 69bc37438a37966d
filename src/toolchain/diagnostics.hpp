// Makes the compiler's errors in a kernel file speak of that file.
#pragma once

#include "toolchain/build.hpp"

namespace tilepod::toolchain {

/// An error inside tilepod's headers becomes a few lines that start at the user's call. Others stay as they are.
void print_diagnostics(const Build& build, const std::string& output, std::string_view preprocessed);

}  // namespace tilepod::toolchain
