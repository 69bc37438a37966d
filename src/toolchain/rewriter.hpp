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
  bool cleans_cache = false;
  bool keeps_cache_at_end = false;
  bool lacks_hooks = false;
  bool is_ascend_c = false;
  bool synchronises_itself = false;
  bool places_tiles = false;
  int workspace_from_end = 0;    // which parameter of each kernel starts with the system's workspace; 0 for none
  bool hides_main = false;       // so that the compiler may drop it, and all that only it calls
  std::string own_headers;       // the folder of tilepod's headers, about which the user wants no warnings
  std::string pto_headers = {};  // the vendor's, whose functions are inlined so that reports can name the user's line
};

struct RewrittenSource {
  std::string text;
  ServedCores needs;  // the kinds of core that the kernels defined here may run on
  bool has_unstated_kernel = false;
  bool has_work_for_cube;  // whether a kernel with a body that is not empty may run on cube cores
};

/// Throws SourceError.
RewrittenSource rewrite(std::string_view preprocessed, const RewriteOptions& options);

/// The cores for the kernels of a file that names none, from what its `#if`s leave for each kind: a kind has no work
/// of its own if its text only lacks parts of the other's.
DefaultCores deduce_cores(std::string_view vector_text, std::string_view cube_text);

/// Whether the text holds a `__global__` or a `<<<` outside its comments, strings and directives.
bool uses_kernel_syntax(std::string_view text);

}  // namespace tilepod::toolchain
