#include "toolchain/elf_file.hpp"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include <memory>

namespace tilepod::toolchain {
namespace {

using ElfHandle = std::unique_ptr<Elf, decltype(&elf_end)>;

std::string string_at(Elf* elf, std::size_t table, std::size_t offset) {
  const char* text = elf_strptr(elf, table, offset);
  return text != nullptr ? text : "";
}

void read_symbols(Elf* elf, Elf_Scn* table, const GElf_Shdr& header, Elf_Data* large_indices, ElfFile& file) {
  Elf_Data* data = elf_getdata(table, nullptr);
  GElf_Sym symbol;
  Elf32_Word large_index = 0;
  for (int index = 0; gelf_getsymshndx(data, large_indices, index, &symbol, &large_index) != nullptr; ++index) {
    const int type = GELF_ST_TYPE(symbol.st_info);
    const std::size_t small_index = symbol.st_shndx < SHN_LORESERVE ? symbol.st_shndx : 0;
    file.symbols.push_back({.name = string_at(elf, header.sh_link, symbol.st_name),
                            .is_defined = symbol.st_shndx != SHN_UNDEF,
                            .is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL,
                            .is_variable = type == STT_OBJECT || type == STT_TLS,
                            .section = symbol.st_shndx == SHN_XINDEX ? large_index : small_index,
                            .offset = symbol.st_value});
  }
}

void read_references(Elf_Scn* relocations, ElfSection& section) {
  Elf_Data* data = elf_getdata(relocations, nullptr);
  GElf_Rela relocation;
  for (int index = 0; gelf_getrela(data, index, &relocation) != nullptr; ++index) {
    section.references.push_back({GELF_R_SYM(relocation.r_info), relocation.r_offset});
  }
}

void read_dynamic(Elf* elf, Elf_Scn* dynamic, const GElf_Shdr& header, ElfFile& file) {
  Elf_Data* data = elf_getdata(dynamic, nullptr);
  GElf_Dyn entry;
  for (int index = 0; gelf_getdyn(data, index, &entry) != nullptr; ++index) {
    if (entry.d_tag == DT_NEEDED) file.needed_libraries.push_back(string_at(elf, header.sh_link, entry.d_un.d_val));
    if (entry.d_tag == DT_SONAME) file.soname = string_at(elf, header.sh_link, entry.d_un.d_val);
  }
}

/// Files with 65,280 sections or more keep their symbols' section numbers in a table of their own.
Elf_Data* large_section_indices(Elf* elf) {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) != nullptr && header.sh_type == SHT_SYMTAB_SHNDX)
      return elf_getdata(section, nullptr);
  }
  return nullptr;
}

void read_member(Elf* elf, std::vector<ElfFile>& files) {
  GElf_Ehdr file_header;
  std::size_t section_count = 0;
  std::size_t section_names = 0;
  if (gelf_getehdr(elf, &file_header) == nullptr || elf_getshdrnum(elf, &section_count) != 0 ||
      elf_getshdrstrndx(elf, &section_names) != 0) {
    return;
  }
  const bool is_object = file_header.e_type == ET_REL;
  ElfFile& file = files.emplace_back();
  file.sections.resize(section_count);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr) continue;
    ElfSection& described = file.sections[elf_ndxscn(section)];
    described.name = string_at(elf, section_names, header.sh_name);
    described.offset = header.sh_offset;
    described.is_writable = (header.sh_flags & SHF_WRITE) != 0 && !described.name.starts_with(".data.rel.ro");
    if (header.sh_type == (is_object ? SHT_SYMTAB : SHT_DYNSYM)) {
      read_symbols(elf, section, header, is_object ? large_section_indices(elf) : nullptr, file);
    } else if (header.sh_type == SHT_RELA && is_object && header.sh_info < section_count) {
      read_references(section, file.sections[header.sh_info]);
    } else if (header.sh_type == SHT_DYNAMIC) {
      read_dynamic(elf, section, header, file);
    }
  }
}

}  // namespace

std::vector<ElfFile> read_elf_files(const std::filesystem::path& path) {
  std::vector<ElfFile> files;
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return files;
  elf_version(EV_CURRENT);
  const ElfHandle whole(elf_begin(descriptor, ELF_C_READ_MMAP, nullptr), elf_end);
  if (elf_kind(whole.get()) == ELF_K_ELF) read_member(whole.get(), files);
  for (Elf_Cmd next = ELF_C_READ_MMAP; elf_kind(whole.get()) == ELF_K_AR && next != ELF_C_NULL;) {
    const ElfHandle member(elf_begin(descriptor, next, whole.get()), elf_end);
    read_member(member.get(), files);
    next = elf_next(member.get());
  }
  close(descriptor);
  return files;
}

}  // namespace tilepod::toolchain
