#include "toolchain/kernel_kinds.hpp"

#include <map>

#include "toolchain/device_object.hpp"
#include "toolchain/files.hpp"

namespace tilepod::toolchain {
namespace {

using entry::kBusyCube;
using entry::kBusyVector;

/// The cores that an entry point of the runtime gives work to.
unsigned cores_behind(const std::string& symbol, ServedCores served) {
  std::string name = demangled(symbol);
  name.erase(std::min(name.find('('), name.size()));
  const auto has = [&](std::string_view part) { return name.find(part) != std::string::npos; };
  if (name.starts_with("tilepod::ascend_c::") || name.starts_with("tilepod::shmem::")) {
    return has("::on_both::")     ? kBusyVector | kBusyCube
           : has("::on_cube::")   ? kBusyCube
           : has("::on_vector::") ? kBusyVector
                                  : 0;
  }
  if (name.starts_with("tilepod::intrinsics::"))
    return has("::v") || has("ubuf") ? kBusyVector : has("cbuf") || has("::mad") || has("matrix_cc") ? kBusyCube : 0;
  // PTO keeps the two kinds apart by macros.
  const bool is_tile_instruction = name.starts_with("tilepod::front::") && !has("sync_all") && !has("tile_address");
  return is_tile_instruction && served.vector != served.cube ? kBusyVector | kBusyCube : 0;
}

}  // namespace

void note_busy_cores(const std::filesystem::path& object, ServedCores served) {
  const ElfFile file = read_elf_files(object).at(0);
  std::map<std::string_view, const ElfSymbol*> by_name;
  std::vector<unsigned> cores(file.symbols.size());
  for (std::size_t index = 0; const ElfSymbol& symbol : file.symbols) {
    by_name[symbol.name] = &symbol;
    cores[index++] = symbol.is_defined ? 0 : cores_behind(symbol.name, served);
  }
  std::string bytes = read_file(object);
  for (const ElfSymbol& body : file.symbols) {
    if (!is_kernel_body(body.name)) continue;
    unsigned busy = 0;
    for (const std::size_t section : sections_reached_from(file, {body.section})) {
      for (const ElfReference& reference : file.sections[section].references) busy |= cores[reference.symbol];
    }
    const ElfSymbol& note = *by_name.at(body.name.substr(0, body.name.rfind("3run")) + "10busy_coresE");
    bytes.at(file.sections[note.section].offset + note.offset) = static_cast<char>(busy);
  }
  write_file(object, bytes);
}

}  // namespace tilepod::toolchain
