// Where Debian keeps its two MPI implementations, and which one a file belongs to.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "toolchain/mpi_flavour.hpp"

namespace tilepod::toolchain {

/// By the libraries that the ELF file needs.
std::optional<MpiFlavour> linked_mpi(const std::filesystem::path& program);
/// The same; else by MPI_LIB_PATH, for programs that dlopen MPI; else MPICH.
MpiFlavour mpi_flavour_of(const std::filesystem::path& program);

/// The flavour of an MPI library with this file name, if the name tells: `libmpi.so` may be either.
std::optional<MpiFlavour> mpi_flavour_of_library(std::string_view file_name);

/// Both throw UsageError, naming the package, if the file is missing.
std::filesystem::path mpi_launcher(MpiFlavour flavour);
std::filesystem::path mpi_library(MpiFlavour flavour);

/// It may be missing, which only a program that loads it will mind.
std::filesystem::path usual_mpi_library(MpiFlavour flavour);
std::filesystem::path mpi_include_folder(MpiFlavour flavour);
/// A line for after a failed build. Empty if the headers are there.
std::string note_on_missing_headers(MpiFlavour flavour);

/// "mpich" or "openmpi".
std::string_view mpi_name(MpiFlavour flavour);

}  // namespace tilepod::toolchain
