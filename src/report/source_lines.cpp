#include "report/source_lines.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace tilepod::report {
namespace {

namespace fs = std::filesystem;

struct Line {
  std::string file;
  int number;
};

/// The search that libdw offers may ask a debuginfod server; the lines that matter are in the binaries themselves.
int no_separate_debug_file(Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*, GElf_Word, char**) {
  return -1;
}

/// Appends the functions that are inlined at `address`, outermost first.
bool find_inlined(Dwarf_Die& parent, Dwarf_Addr address, std::vector<Dwarf_Die>& chain) {
  Dwarf_Die child;
  for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    const bool covers = dwarf_haspc(&child, address) > 0;
    const bool is_inlined = dwarf_tag(&child) == DW_TAG_inlined_subroutine;
    if (covers && is_inlined) chain.push_back(child);
    // A lambda's code lies outside the function that holds its description.
    if (((covers || !is_inlined) && find_inlined(child, address, chain)) || covers) return true;
  }
  return false;
}

int number_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute found;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &found), &value);
  return static_cast<int>(value);
}

/// Innermost first. Units are searched one by one because clang writes no index of addresses.
std::vector<Line> lines_at(Dwfl_Module* module, Dwarf_Addr address) {
  Dwarf_Addr bias = 0;
  for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr;) {
    Dwarf_Line* row = dwarf_haspc(unit, address - bias) > 0 ? dwarf_getsrc_die(unit, address - bias) : nullptr;
    Dwarf_Files* files = nullptr;
    if (row == nullptr || dwarf_getsrcfiles(unit, &files, nullptr) != 0) continue;
    std::vector<Line> lines = {{dwarf_linesrc(row, nullptr, nullptr), 0}};
    dwarf_lineno(row, &lines[0].number);
    std::vector<Dwarf_Die> chain;
    find_inlined(*unit, address - bias, chain);
    for (auto call = chain.rbegin(); call != chain.rend(); ++call) {
      const char* file = dwarf_filesrc(files, number_of(*call, DW_AT_call_file), nullptr, nullptr);
      if (file != nullptr) lines.push_back({file, number_of(*call, DW_AT_call_line)});
    }
    return lines;
  }
  return {};
}

fs::path path_of(Dwfl_Module* module) {
  return dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
}

std::string shortened(const fs::path& file) {
  std::error_code ignored;
  const std::string relative = file.lexically_normal().lexically_relative(fs::current_path(ignored));
  return relative.empty() || relative.starts_with("..") ? file.lexically_normal().string() : relative;
}

/// What a line belongs to. Reports show the first kind that a call has.
enum class Origin : std::uint8_t { User, Operator, OperatorPart, Other };

struct Attribution {
  SourceLine line;
  Origin origin = Origin::Other;
};

Origin origin_of(const std::string& file, const std::string& headers) {
  if (file.starts_with(headers + "tilepod/ops/parts/")) return Origin::OperatorPart;
  if (file.starts_with(headers + "tilepod/ops/") || file.starts_with(headers + "tilepod/testing"))
    return Origin::Operator;
  return file.starts_with(headers) || file.starts_with("/usr/include/") ? Origin::Other : Origin::User;
}

/// tilepod's headers lie beside the folder of `own_binary`.
Attribution attribute(const std::vector<Line>& lines, const fs::path& own_binary) {
  std::error_code ignored;
  const std::string headers = fs::weakly_canonical(own_binary.parent_path() / "../include", ignored) / "";
  // The shipped kernels name them so, since an installation may move.
  constexpr std::string_view kOwnHeaders = "/tilepod-headers/";
  Attribution best;
  for (const Line& line : lines) {
    const std::string file =
        line.file.starts_with(kOwnHeaders) ? headers + line.file.substr(kOwnHeaders.size()) : line.file;
    const Origin origin = origin_of(fs::weakly_canonical(file, ignored), headers);
    if (origin < best.origin) best = {{shortened(file), line.number}, origin};
  }
  return best;
}

class Locator {
 public:
  struct Place {
    std::string text;
    bool is_user_code;
  };

  Place locate(Dwarf_Addr address) {
    const std::lock_guard guard(mutex_);
    if (const auto known = places_.find(address); known != places_.end()) return known->second;
    return places_[address] = look_up(address);
  }

 private:
  Place look_up(Dwarf_Addr address) {
    dwfl_report_begin(session_);  // again each time, for libraries that were loaded since
    dwfl_linux_proc_report(session_, getpid());
    dwfl_report_end(session_, nullptr, nullptr);
    Dwfl_Module* module = dwfl_addrmodule(session_, address);
    if (module == nullptr) return {fmt::format("{:#x}", address), false};
    Dwfl_Module* runtime = dwfl_addrmodule(session_, reinterpret_cast<Dwarf_Addr>(&no_separate_debug_file));
    const Attribution found =
        module != runtime ? attribute(lines_at(module, address), path_of(runtime)) : Attribution{};
    if (found.origin != Origin::Other) return {found.line.text(), found.origin == Origin::User};
    Dwarf_Addr start = 0;
    dwfl_module_info(module, nullptr, &start, nullptr, nullptr, nullptr, nullptr, nullptr);
    return {fmt::format("{}+{:#x}", path_of(module).filename().string(), address - start), false};
  }

  static constexpr Dwfl_Callbacks kCallbacks = {dwfl_linux_proc_find_elf, no_separate_debug_file, nullptr, nullptr};

  std::mutex mutex_;
  Dwfl* session_ = dwfl_begin(&kCallbacks);
  std::unordered_map<Dwarf_Addr, Place> places_;
};

Locator& locator() {
  static Locator& instance = *new Locator;  // never destroyed: other threads report while the process exits
  return instance;
}

}  // namespace

std::string line_of_call(const void* return_address) {
  return locator().locate(reinterpret_cast<Dwarf_Addr>(return_address) - 1).text;
}

SourceLine line_of_call_in(const std::string& binary, std::uint64_t return_address) {
  static constexpr Dwfl_Callbacks kCallbacks = {nullptr, no_separate_debug_file, dwfl_offline_section_address, nullptr};
  static std::map<std::string, Dwfl_Module*> modules;
  static std::map<std::pair<std::string, std::uint64_t>, SourceLine> known;
  const auto [entry, is_new] = known.try_emplace({binary, return_address});
  if (!is_new) return entry->second;
  if (!modules.contains(binary)) {
    Dwfl* session = dwfl_begin(&kCallbacks);
    modules[binary] = dwfl_report_elf(session, binary.c_str(), binary.c_str(), -1, 0, true);
    dwfl_report_end(session, nullptr, nullptr);
  }
  const std::vector<Line> lines =
      modules[binary] != nullptr ? lines_at(modules[binary], return_address - 1) : std::vector<Line>{};
  const SourceLine in_binary{fmt::format("{}+{:#x}", fs::path(binary).filename().string(), return_address - 1)};
  const Attribution found = attribute(lines, fs::canonical("/proc/self/exe"));
  return entry->second = found.origin != Origin::Other ? found.line : in_binary;
}

bool is_user_code(const void* address) { return locator().locate(reinterpret_cast<Dwarf_Addr>(address)).is_user_code; }

}  // namespace tilepod::report
