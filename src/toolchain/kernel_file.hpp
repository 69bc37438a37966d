// Compiles a kernel file: once for the host and once for each distinct kind of core, merged into one object.
#pragma once

#include "toolchain/build.hpp"

namespace tilepod::toolchain {

/// Takes `source` as far as `stage`, which is not Link, and returns the exit status.
int compile_kernel_file(Build& build, const Source& source, Stage stage, const Outputs& outputs);

/// Whether a C++ file, or a header that it includes, declares or launches a kernel.
bool holds_kernels(Build& build, const Source& source);

/// As C++. Errors are left for the real compilation to report; the text up to them still counts.
std::string preprocess_plainly(Build& build, const Source& source);

}  // namespace tilepod::toolchain
