// Under --strict, a kernel may call no library of the host, and must fit a core's stack.
#pragma once

#include "toolchain/build.hpp"

namespace tilepod::toolchain {

/// `object` is a device's copy of `source`, compiled with Compiler::frame_size_flags. Throws SourceError.
void check_kernels(Build& build, const Source& source, const std::filesystem::path& object);

}  // namespace tilepod::toolchain
