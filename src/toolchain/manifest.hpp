// The state of every path that decides what a build gives: the files that it read, and the places where a header
// would have been found first.
#pragma once

#include <chrono>
#include <filesystem>

#include "toolchain/arguments.hpp"

namespace tilepod::toolchain {

struct BuildInputs {
  Arguments texts;            // the source and its headers
  Arguments binaries;         // libraries and tools
  Arguments include_folders;  // tilepod's own first
};

/// Writes none if a path has changed since `started`, or if the texts ask for a header whose name they do not spell.
void write_manifest(const std::filesystem::path& manifest, const BuildInputs& inputs,
                    std::chrono::system_clock::time_point started);

bool is_current(const std::filesystem::path& manifest);

/// Changes whenever the file does.
std::string identity_of(const std::string& file);

}  // namespace tilepod::toolchain
