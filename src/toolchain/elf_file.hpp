// What the driver needs to know about objects, archives and shared libraries.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tilepod::toolchain {

struct ElfSymbol {
  std::string name;
  bool is_defined;
  bool is_local;
  bool is_variable;
  std::size_t section;   // 0 if it is in none
  std::uint64_t offset;  // in that section, for an object
};

struct ElfReference {
  std::size_t symbol;
  std::uint64_t offset;  // in the section that refers to it
};

struct ElfSection {
  std::string name;
  std::uint64_t offset = 0;              // in the file
  bool is_writable = false;              // by the program, rather than only by the loader
  std::vector<ElfReference> references;  // its relocations
};

struct ElfFile {
  std::vector<ElfSection> sections;
  std::vector<ElfSymbol> symbols;  // the dynamic ones, unless this is an object
  std::vector<std::string> needed_libraries;
  std::string soname;
};

/// One entry for an ELF file, one per member for an archive, and none for anything else, a missing file included.
std::vector<ElfFile> read_elf_files(const std::filesystem::path& path);

}  // namespace tilepod::toolchain
