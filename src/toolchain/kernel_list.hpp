// The kernels of a file, each with the cores that it or an earlier declaration of it states.
#pragma once

#include <vector>

#include "toolchain/kernel_declaration.hpp"

namespace tilepod::toolchain {

/// Those with a body. Erases every `__global__`.
std::vector<KernelDeclaration> take_kernel_definitions(SourceEditor& source);

}  // namespace tilepod::toolchain
