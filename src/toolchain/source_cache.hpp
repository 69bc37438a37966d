// Builds a source file that was given where a program was expected.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "toolchain/installation.hpp"
#include "toolchain/usage_error.hpp"

namespace tilepod::toolchain {

/// The compiler has printed its errors already.
struct BuildFailed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

bool is_source_file(const std::filesystem::path& path);

/// Returns the program, built as a kernel file into the user's cache unless nothing that it depends on has changed.
std::filesystem::path build_cached(const Installation& installation, const std::filesystem::path& source,
                                   const std::vector<std::string>& flags);

}  // namespace tilepod::toolchain
