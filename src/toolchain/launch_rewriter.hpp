#pragma once

#include "toolchain/source_editor.hpp"

namespace tilepod::toolchain {

/// Turns `k<T><<<config>>>(args)`, whose `<<<` is token `open`, into `(LaunchConfig(config), k<T>(args))`.
void rewrite_launch(SourceEditor& source, std::size_t open);

}  // namespace tilepod::toolchain
