// Lets clangd read kernel files.
#pragma once

#include "toolchain/arguments.hpp"
#include "toolchain/installation.hpp"

namespace tilepod::toolchain {

/// The text of a `.clangd` for the working folder. `arguments` are flags and files as for `tilepod cc`.
std::string clangd_configuration(const Installation& installation, const Arguments& arguments);

/// tilepod_add_executable shows clangd `@NAME.clangd`, and means the flags in `NAME.flags`.
Arguments without_flags_for_clangd(Arguments arguments);

}  // namespace tilepod::toolchain
