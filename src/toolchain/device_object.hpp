// The device's copy of a kernel file, on its way into the same object as the host's copy.
#pragma once

#include <filesystem>
#include <set>

#include "toolchain/arguments.hpp"
#include "toolchain/elf_file.hpp"

namespace tilepod::toolchain {

/// KernelRegistration<...>::run(void*).
bool is_kernel_body(std::string_view symbol);
/// What coverage and sanitizers add.
bool belongs_to_tooling(std::string_view symbol);

/// Each function has a section to itself, so this is all that those in `pending` may call or use.
std::set<std::size_t> sections_reached_from(const ElfFile& file, std::vector<std::size_t> pending);

struct KernelVariables {
  Arguments shared;      // the host's definition must win
  Arguments file_local;  // no other object can name these, so each copy of the file has its own
};

/// The variables that the object's kernels can reach and that may change.
KernelVariables find_kernel_variables(const std::filesystem::path& object);

/// objcopy flags that leave the object with no global definition but the shared variables, and no initialiser but the
/// one that registers its kernels. What kernels cannot reach stays in as dead code: collecting it would leave line
/// tables at address 0, where they hide the lines of live code.
Arguments isolating_flags(const KernelVariables& variables);

/// objcopy flags that send calls of the C library to the runtime's device versions.
Arguments redirecting_flags();

std::string demangled(const std::string& symbol);

}  // namespace tilepod::toolchain
