// `tilepod cc`, also known as `bisheng`.
#pragma once

#include <string>
#include <vector>

#include "toolchain/header_cache.hpp"
#include "toolchain/installation.hpp"
#include "toolchain/usage_error.hpp"

namespace tilepod::toolchain {

/// Compiles and links as bisheng would with these arguments, and returns the exit status. Throws UsageError.
/// `warnings` gets those of tilepod's own that were printed.
int compile(const Installation& installation, const std::vector<std::string>& arguments,
            const HeaderCache& header_cache = {}, std::string* warnings = nullptr);

}  // namespace tilepod::toolchain
