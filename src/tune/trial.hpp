// Builds a CATLASS file with a patch and without, checks the first, and profiles both.
#pragma once

#include "toolchain/installation.hpp"

namespace tilepod::tune {

/// `{file}` in the commands stands for the source, and `{program}` for what is built from it.
struct Trial {
  std::string file;
  std::string build;
  std::string run;
  std::string chip;
};

/// Prints what it finds, and returns whether the patched copy is sound. The file stays as it is. Throws UsageError if
/// the file does not build or run without the patch.
bool try_patch(const toolchain::Installation& installation, const Trial& trial, const std::string& patched);

}  // namespace tilepod::tune
