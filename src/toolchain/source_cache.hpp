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

/// What `tilepod cc` is given for such a file, but for the output.
std::vector<std::string> command_for_source(const std::filesystem::path& source, const std::vector<std::string>& flags);

/// The source and the headers of a program from `build_cached`, without those of the system and of tilepod.
std::vector<std::string> own_sources_of(const Installation& installation, const std::filesystem::path& program);

/// Returns the program, built as a kernel file into the user's cache unless nothing that it depends on has changed.
std::filesystem::path build_cached(const Installation& installation, const std::filesystem::path& source,
                                   const std::vector<std::string>& flags);

/// In the cache.
std::filesystem::path precompiled_folder();

}  // namespace tilepod::toolchain
