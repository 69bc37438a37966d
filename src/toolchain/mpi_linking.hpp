// Decides which MPI a command line builds against.
#pragma once

#include <filesystem>
#include <optional>

#include "toolchain/command_line.hpp"

namespace tilepod::toolchain {

struct MpiLibrary {
  MpiFlavour flavour;
  std::filesystem::path path;
};

/// Preprocessor flags that make <mpi.h> available, unless the user's own folders hold one.
Arguments mpi_header_flags(const CommandLine& line);

/// The library that the link names or that its `inputs` need, if any. Throws UsageError if they disagree.
std::optional<MpiLibrary> choose_mpi_library(const CommandLine& line, const Arguments& inputs);

}  // namespace tilepod::toolchain
