// Variables that `__BLOCK_LOCAL__` gives a copy on each core.
#pragma once

#include "toolchain/source_editor.hpp"

namespace tilepod::toolchain {

/// The variable itself only holds the first value. Every later use of its name gets the calling core's copy.
void rewrite_block_locals(SourceEditor& source);

}  // namespace tilepod::toolchain
