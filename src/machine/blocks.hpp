// Runs a launch: a block for each index, and a core for each part of a block.
#pragma once

#include "machine/core.hpp"
#include "runtime/stream.hpp"

namespace tilepod::machine {

/// Starts the blocks as cores come free, and ends when all have finished.
runtime::Stream::Task kernel_task(runtime::Device& device, std::shared_ptr<Grid> grid);

}  // namespace tilepod::machine
