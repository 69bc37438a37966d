#include "toolchain/mpi_linking.hpp"

#include <fmt/core.h>

#include <set>

#include "toolchain/elf_file.hpp"
#include "toolchain/mpi_installation.hpp"
#include "toolchain/usage_error.hpp"

namespace tilepod::toolchain {
namespace {

/// The file that a link item stands for, if it is a path or a library in one of the user's -L folders.
std::optional<std::filesystem::path> file_of(const std::string& item, const CommandLine& line) {
  if (!item.starts_with('-')) return item;
  if (!item.starts_with("-l")) return std::nullopt;
  for (const std::string& folder : line.link_items) {
    if (!folder.starts_with("-L")) continue;
    for (const char* suffix : {".so", ".a"}) {
      const std::filesystem::path file = fmt::format("{}/lib{}{}", folder.substr(2), item.substr(2), suffix);
      if (std::filesystem::exists(file)) return file;
    }
  }
  return std::nullopt;
}

/// A bare -lmpi names no flavour: it is whichever Debian's alternatives point to, and need not match the headers.
std::optional<MpiLibrary> named_library(const CommandLine& line) {
  for (const std::string& item : line.link_items) {
    const auto file = file_of(item, line);
    if (!file && item == "-lmpich") return MpiLibrary{MpiFlavour::Mpich, mpi_library(MpiFlavour::Mpich)};
    if (!file || !starts_with_one_of(file->filename().string(), {"libmpi.", "libmpich."})) continue;
    const std::vector<ElfFile> contents = read_elf_files(*file);
    const bool has_soname = !contents.empty() && !contents.front().soname.empty();
    if (const auto flavour = mpi_flavour_of_library(has_soname ? contents.front().soname : file->filename().string())) {
      return MpiLibrary{*flavour, *file};
    }
  }
  return std::nullopt;
}

struct MpiUse {
  bool calls_mpi = false;
  std::optional<MpiFlavour> flavour;
};

MpiUse mpi_use_of(const Arguments& inputs) {
  MpiUse use;
  std::set<std::string> wanted;
  std::set<std::string> defined;
  for (const std::string& input : inputs) {
    for (const ElfFile& file : read_elf_files(input)) {
      for (const ElfSymbol& symbol : file.symbols) {
        if (starts_with_one_of(symbol.name, {"MPI_", "PMPI_"}))
          (symbol.is_defined ? defined : wanted).insert(symbol.name);
        // Open MPI's handles are addresses of its variables, while MPICH's are numbers.
        if (!symbol.is_defined && symbol.name.starts_with("ompi_")) use.flavour = MpiFlavour::OpenMpi;
      }
      for (const std::string& library : file.needed_libraries) {
        if (const auto flavour = mpi_flavour_of_library(library)) use.flavour = flavour;
      }
    }
  }
  use.calls_mpi = !std::includes(defined.begin(), defined.end(), wanted.begin(), wanted.end());
  return use;
}

}  // namespace

Arguments mpi_header_flags(const CommandLine& line) {
  for (const std::string& folder : line.include_folders) {
    if (std::filesystem::exists(folder + "/mpi.h")) return {};
  }
  const auto named = named_library(line);
  const MpiFlavour flavour = line.mpi.value_or(named ? named->flavour : MpiFlavour::Mpich);
  // The C++ bindings, long withdrawn from the standard, would need a library of their own.
  return {"-idirafter", mpi_include_folder(flavour), "-DMPICH_SKIP_MPICXX=1", "-DOMPI_SKIP_MPICXX=1"};
}

std::optional<MpiLibrary> choose_mpi_library(const CommandLine& line, const Arguments& inputs) {
  std::optional<MpiLibrary> named = named_library(line);
  Arguments files = inputs;
  for (const std::string& item : line.link_items) {
    if (const auto file = file_of(item, line); file && item.starts_with("-l")) files.push_back(*file);
  }
  if (named) std::erase(files, named->path);
  const MpiUse use = mpi_use_of(files);
  if (!named && !use.calls_mpi && std::count(line.link_items.begin(), line.link_items.end(), "-lmpi") == 0)
    return std::nullopt;

  const MpiFlavour flavour = named ? named->flavour : line.mpi.value_or(use.flavour.value_or(MpiFlavour::Mpich));
  if (named && line.mpi && *line.mpi != flavour) {
    throw UsageError(fmt::format("--mpi={} was given, but the link names {}, which is {}", mpi_name(*line.mpi),
                                 named->path.string(), mpi_name(flavour)));
  }
  if (use.flavour && *use.flavour != flavour) {
    throw UsageError(
        fmt::format("the inputs were built for {}, but the link asks for {}; give the same --mpi= to every step",
                    mpi_name(*use.flavour), mpi_name(flavour)));
  }
  if (named) return named;
  return MpiLibrary{flavour, mpi_library(flavour)};
}

}  // namespace tilepod::toolchain
