#pragma once

#include "toolchain/build.hpp"

namespace tilepod::toolchain {

/// Throws SourceError if the text has a header from another copy of PTO on the include path, which would collide with
/// tilepod's.
void refuse_foreign_headers(const Build& build, const Source& source, std::string_view preprocessed);

}  // namespace tilepod::toolchain
