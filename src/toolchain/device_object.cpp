#include "toolchain/device_object.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include <memory>

namespace tilepod::toolchain {
namespace {

// Initialisers of the priority that kernel_stub.hpp uses, as g++ and clang name their sections.
constexpr std::string_view kGccRegistrations = ".init_array.00098";
constexpr std::string_view kClangRegistrations = ".init_array.98";

std::set<std::size_t> sections_reached_by_kernels(const ElfFile& file) {
  std::vector<std::size_t> bodies;
  for (const ElfSymbol& symbol : file.symbols) {
    if (is_kernel_body(symbol.name)) bodies.push_back(symbol.section);
  }
  return sections_reached_from(file, bodies);
}

}  // namespace

std::set<std::size_t> sections_reached_from(const ElfFile& file, std::vector<std::size_t> pending) {
  std::set<std::size_t> reached;
  while (!pending.empty()) {
    const std::size_t index = pending.back();
    pending.pop_back();
    if (!reached.insert(index).second) continue;
    for (const ElfReference& reference : file.sections[index].references) {
      pending.push_back(file.symbols[reference.symbol].section);
    }
  }
  return reached;
}

bool is_kernel_body(std::string_view symbol) {
  return symbol.starts_with("_ZN7tilepod5entry18KernelRegistration") && symbol.ends_with("3runEPv");
}

bool belongs_to_tooling(std::string_view symbol) {
  return starts_with_one_of(symbol, {"__gcov", "__llvm_gcov", "__prof", "__odr_asan", "__unnamed_", ".L"});
}

KernelVariables find_kernel_variables(const std::filesystem::path& object) {
  KernelVariables variables;
  for (const ElfFile& file : read_elf_files(object)) {
    const std::set<std::size_t> reached = sections_reached_by_kernels(file);
    for (const ElfSymbol& symbol : file.symbols) {
      if (!symbol.is_variable || !reached.contains(symbol.section) || !file.sections[symbol.section].is_writable)
        continue;
      if (belongs_to_tooling(symbol.name)) continue;
      (symbol.is_local ? variables.file_local : variables.shared).push_back(symbol.name);
    }
  }
  return variables;
}

Arguments isolating_flags(const KernelVariables& variables) {
  // Without its groups, the linker cannot mistake an inline function for a duplicate of the host's unhooked one.
  Arguments flags{"--remove-section=.group",
                  "--remove-section=.init_array*",
                  "--remove-section=.fini_array*",
                  fmt::format("--remove-section=!{}", kGccRegistrations),
                  fmt::format("--remove-section=!{}", kClangRegistrations),
                  "--keep-global-symbol=no such symbol"};
  for (const std::string& variable : variables.shared) {
    append(flags, {"--keep-global-symbol=" + variable, "--weaken-symbol=" + variable});
  }
  return flags;
}

Arguments redirecting_flags() {
  Arguments flags;
  for (const char* name : {"memcpy", "memmove", "memset", "printf", "clock"}) {
    flags.push_back(fmt::format("--redefine-sym={0}=tilepod_device_{0}", name));
  }
  return flags;
}

std::string demangled(const std::string& symbol) {
  const std::unique_ptr<char, decltype(&std::free)> name(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                         std::free);
  return name ? name.get() : symbol;
}

}  // namespace tilepod::toolchain
