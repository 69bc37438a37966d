// Under --strict, a source may use only the names that it would also find on an NPU.
#pragma once

#include <string_view>

#include "toolchain/installation.hpp"

namespace tilepod::toolchain {

/// Throws SourceError at the first name of tilepod's own. The operators' headers are held to this like the user's.
void check_names(std::string_view preprocessed, const Installation& installation);

/// Whether the file is one of the headers that stand in for the vendor's, or that serve them.
bool is_interface_header(std::string_view file, const Installation& installation);

}  // namespace tilepod::toolchain
