// Turns a preprocessed kernel file into standard C++.
#pragma once

#include <string>
#include <string_view>

#include "toolchain/target.hpp"

namespace tilepod::toolchain {

/// The kinds of core for which one compiled copy of the file supplies the kernels' code. The host's copy serves none.
struct ServedCores {
  bool vector = false;
  bool cube = false;
};

struct RewriteOptions {
  std::string unit;  // see KernelInfo::unit; must need no escapes
  Target target;
  ServedCores serves;
  bool for_clang = false;
  std::string own_headers;  // the folder of tilepod's headers, about which the user wants no warnings
};

struct RewrittenSource {
  std::string text;
  ServedCores needs;  // the kinds of core that the kernels defined here may run on
};

/// Throws SourceError.
RewrittenSource rewrite(std::string_view preprocessed, const RewriteOptions& options);

/// Whether the text holds a `__global__` or a `<<<` outside its comments, strings and directives.
bool uses_kernel_syntax(std::string_view text);

}  // namespace tilepod::toolchain
