// An Ascend C kernel that does not state its kind gets the cores for which it holds instructions.
#pragma once

#include <filesystem>

#include "toolchain/rewriter.hpp"

namespace tilepod::toolchain {

/// Writes into each kernel's registration which of the cores that the object serves have work in it.
void note_busy_cores(const std::filesystem::path& object, ServedCores served);

}  // namespace tilepod::toolchain
