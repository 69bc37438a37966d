// A kernel file calls a few of the many hundred instructions that our headers declare. Parsing the others would be most
// of a small file's compile time.
#pragma once

#include <string>
#include <string_view>

#include "toolchain/arguments.hpp"

namespace tilepod::toolchain {

/// Leaves out the free functions and class templates of the headers below `folders` to which no chain of names leads
/// from the rest of the text. Every line keeps its number. Those headers must have no function that is used without
/// being named.
std::string without_unused_functions(std::string_view preprocessed, const Arguments& folders);

}  // namespace tilepod::toolchain
