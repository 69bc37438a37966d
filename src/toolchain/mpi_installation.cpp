#include "toolchain/mpi_installation.hpp"

#include <fmt/core.h>

#include "toolchain/elf_file.hpp"
#include "toolchain/process.hpp"
#include "toolchain/usage_error.hpp"

namespace tilepod::toolchain {
namespace {

struct Layout {
  std::string_view name;
  std::string_view title;
  std::string_view launcher_package;
  std::string_view library_package;
  std::string_view library;
  std::string_view include_folder;
};

constexpr Layout kMpich{"mpich",
                        "MPICH",
                        "mpich",
                        "libmpich-dev",
                        "/usr/lib/" TILEPOD_MULTIARCH "/libmpich.so",
                        "/usr/include/" TILEPOD_MULTIARCH "/mpich"};
constexpr Layout kOpenMpi{"openmpi",
                          "Open MPI",
                          "openmpi-bin",
                          "libopenmpi-dev",
                          "/usr/lib/" TILEPOD_MULTIARCH "/openmpi/lib/libmpi.so",
                          "/usr/lib/" TILEPOD_MULTIARCH "/openmpi/include"};

const Layout& layout_of(MpiFlavour flavour) { return flavour == MpiFlavour::Mpich ? kMpich : kOpenMpi; }

}  // namespace

std::optional<MpiFlavour> linked_mpi(const std::filesystem::path& program) {
  for (const ElfFile& file : read_elf_files(program)) {
    for (const std::string& library : file.needed_libraries) {
      if (const auto flavour = mpi_flavour_of_library(library)) return *flavour;
    }
  }
  return std::nullopt;
}

MpiFlavour mpi_flavour_of(const std::filesystem::path& program) {
  if (const auto flavour = linked_mpi(program)) return *flavour;
  if (const char* loaded = std::getenv("MPI_LIB_PATH")) {
    for (const ElfFile& file : read_elf_files(loaded)) {
      if (const auto flavour = mpi_flavour_of_library(file.soname)) return *flavour;
    }
  }
  return MpiFlavour::Mpich;
}

std::optional<MpiFlavour> mpi_flavour_of_library(std::string_view file_name) {
  if (starts_with_one_of(file_name, {"libmpich.", "libmpichcxx.", "libmpi.so.12", "libmpicxx."}))
    return MpiFlavour::Mpich;
  if (starts_with_one_of(file_name, {"libmpi.so.40", "libmpi_cxx."})) return MpiFlavour::OpenMpi;
  return std::nullopt;
}

std::filesystem::path mpi_launcher(MpiFlavour flavour) {
  const Layout& layout = layout_of(flavour);
  const std::string name = fmt::format("mpiexec.{}", layout.name);
  if (const auto program = find_program(name)) return *program;
  throw UsageError(fmt::format("{}'s launcher {} is not in PATH; install the package {}", layout.title, name,
                               layout.launcher_package));
}

std::filesystem::path mpi_library(MpiFlavour flavour) {
  const Layout& layout = layout_of(flavour);
  if (std::filesystem::exists(layout.library)) return layout.library;
  throw UsageError(fmt::format("{}'s library {} is missing; install the package {}", layout.title, layout.library,
                               layout.library_package));
}

std::filesystem::path usual_mpi_library(MpiFlavour flavour) { return layout_of(flavour).library; }

std::filesystem::path mpi_include_folder(MpiFlavour flavour) { return layout_of(flavour).include_folder; }

std::string note_on_missing_headers(MpiFlavour flavour) {
  if (exists(mpi_include_folder(flavour) / "mpi.h")) return {};
  return fmt::format("tilepod: note: if the program needs mpi.h, install the package {}\n",
                     layout_of(flavour).library_package);
}

std::string_view mpi_name(MpiFlavour flavour) { return layout_of(flavour).name; }

}  // namespace tilepod::toolchain
