// Builds a source file that was given where a program was expected.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "toolchain/installation.hpp"
#include "toolchain/usage_error.hpp"

namespace tilepod::toolchain {

bool is_source_file(const std::filesystem::path& path);

/// What `tilepod cc` is given for such a file, but for the output.
std::vector<std::string> command_for_source(const std::filesystem::path& source, const std::vector<std::string>& flags);

/// The source and the headers of a program from `build_cached`, without those of the system and of tilepod.
std::vector<std::string> own_sources_of(const Installation& installation, const std::filesystem::path& program);

/// Returns the program, built as a kernel file into the user's cache unless nothing that it depends on has changed.
/// Throws UsageError if it does not build, after the compiler has printed its errors.
std::filesystem::path build_cached(const Installation& installation, const std::filesystem::path& source,
                                   const std::vector<std::string>& flags);

/// In the cache.
std::filesystem::path precompiled_folder();

}  // namespace tilepod::toolchain
