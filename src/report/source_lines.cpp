#include "report/source_lines.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <mutex>
#include <vector>

namespace tilepod::report {
namespace {

namespace fs = std::filesystem;

struct Line {
  std::string file;
  int number;
};

struct InlinedCalls {
  std::vector<Line> lines;  // innermost first
  std::string headers;      // of the tilepod that has built them, if the line table shows it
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

std::string headers_among(Dwarf_Files* files, std::size_t count) {
  for (std::size_t index = 0; index < count; ++index) {
    const char* name = dwarf_filesrc(files, index, nullptr, nullptr);
    const std::string_view file = name != nullptr ? name : "";
    for (const char* folder : {"/include/tilepod/entry/", "/include/tilepod/front/", "/include/tilepod/intrinsics/",
                               "/include/tilepod/ops/"}) {
      if (const std::size_t at = file.rfind(folder); at != file.npos)
        return fmt::format("{}/include/", file.substr(0, at));
    }
  }
  return {};
}

/// Units are searched one by one because clang writes no index of addresses.
InlinedCalls calls_at(Dwfl_Module* module, Dwarf_Addr address) {
  Dwarf_Addr bias = 0;
  for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr;) {
    Dwarf_Line* row = dwarf_haspc(unit, address - bias) > 0 ? dwarf_getsrc_die(unit, address - bias) : nullptr;
    Dwarf_Files* files = nullptr;
    std::size_t file_count = 0;
    if (row == nullptr || dwarf_getsrcfiles(unit, &files, &file_count) != 0) continue;
    // A file's name may be relative to the folder in which it was compiled.
    Dwarf_Attribute attribute;
    const char* compiled_in = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    const fs::path folder = compiled_in != nullptr ? compiled_in : "";
    std::vector<Line> lines = {{folder / dwarf_linesrc(row, nullptr, nullptr), 0}};
    dwarf_lineno(row, &lines[0].number);
    std::vector<Dwarf_Die> chain;
    find_inlined(*unit, address - bias, chain);
    for (auto call = chain.rbegin(); call != chain.rend(); ++call) {
      const char* file = dwarf_filesrc(files, number_of(*call, DW_AT_call_file), nullptr, nullptr);
      if (file != nullptr) lines.push_back({folder / file, number_of(*call, DW_AT_call_line)});
    }
    return {lines, headers_among(files, file_count)};
  }
  return {};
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
  std::vector<SourceLine> users_lines = {};
  bool is_by_operator = false;
};

Origin origin_of(const std::string& file, const std::string& headers) {
  if (file.starts_with(headers + "tilepod/ops/parts/")) return Origin::OperatorPart;
  if (file.starts_with(headers + "tilepod/ops/") || file.starts_with(headers + "tilepod/testing"))
    return Origin::Operator;
  return file.starts_with(headers) || file.starts_with("/usr/include/") ? Origin::Other : Origin::User;
}

const std::string& own_binary() {
  static const auto& path =
      *new std::string(events::segment_at(reinterpret_cast<std::uintptr_t>(&origin_of)).file.path);
  return path;
}

Attribution attribute(const InlinedCalls& calls) {
  std::error_code ignored;
  const std::string headers = fs::weakly_canonical(fs::path(own_binary()).parent_path() / "../include", ignored) / "";
  // The shipped kernels' line tables have this in place of the headers' folder, since an installation may move.
  constexpr std::string_view kOwnHeaders = "/tilepod-headers/";
  Attribution best;
  for (const Line& line : calls.lines) {
    const std::string file =
        line.file.starts_with(kOwnHeaders) ? headers + line.file.substr(kOwnHeaders.size()) : line.file;
    const bool is_of_builder = !calls.headers.empty() && file.starts_with(calls.headers);
    const Origin origin =
        is_of_builder ? origin_of(file, calls.headers) : origin_of(fs::weakly_canonical(file, ignored), headers);
    if (origin == Origin::User && best.origin == Origin::User) best.line.add_caller({shortened(file), line.number});
    best.is_by_operator |= best.origin == Origin::Other && origin != Origin::User && origin != Origin::Other;
    if (origin < best.origin) {
      std::tie(best.line, best.origin) =
          std::pair(SourceLine{shortened(file), line.number, {}, origin != Origin::User}, origin);
    }
    if (origin == Origin::User) best.users_lines.push_back({shortened(file), line.number});
  }
  return best;
}

class Locator {
 public:
  Attribution locate(const events::BinaryFile& binary, Dwarf_Addr address) {
    if (binary.held == events::kScript) return {{shortened(binary.path), static_cast<int>(address)}, Origin::User};
    const std::lock_guard guard(mutex_);
    const auto [entry, is_new] = known_.try_emplace({binary.path, binary.held, address});
    if (!is_new) return entry->second;
    if (Dwfl_Module* module = binary.path != own_binary() ? module_of(binary.held) : nullptr)
      entry->second = attribute(calls_at(module, address));
    if (entry->second.origin == Origin::Other)
      entry->second.line = {fmt::format("{}+{:#x}", fs::path(binary.path).filename().string(), address)};
    return entry->second;
  }

  Attribution locate(std::uintptr_t address) {
    const events::LoadedSegment segment = events::segment_at(address);
    if (segment.file.path.empty()) return {{fmt::format("{:#x}", address)}};
    return locate(segment.file, address - segment.bias);
  }

 private:
  Dwfl_Module* module_of(const std::string& file) {
    static constexpr Dwfl_Callbacks kCallbacks = {nullptr, no_separate_debug_file, dwfl_offline_section_address,
                                                  nullptr};
    const auto [entry, is_new] = modules_.try_emplace(file);
    if (!is_new) return entry->second;
    Dwfl* session = dwfl_begin(&kCallbacks);
    entry->second = dwfl_report_elf(session, file.c_str(), file.c_str(), -1, 0, true);
    dwfl_report_end(session, nullptr, nullptr);
    return entry->second;
  }

  std::mutex mutex_;
  std::map<std::string, Dwfl_Module*> modules_;
  std::map<std::tuple<std::string, std::string, Dwarf_Addr>, Attribution> known_;
};

Locator& locator() {
  static Locator& instance = *new Locator;  // never destroyed: other threads report while the process exits
  return instance;
}

}  // namespace

std::string line_of_call(const void* return_address) {
  return locator().locate(reinterpret_cast<std::uintptr_t>(return_address) - 1).line.text();
}

SourceLine line_with_callers(const void* return_address, std::span<const void* const> further_out) {
  const auto line_of = [](const void* site) {
    return locator().locate(reinterpret_cast<std::uintptr_t>(site) - 1).line;
  };
  SourceLine line = line_of(return_address);
  for (const void* site : further_out) line.add_caller(line_of(site));
  line.leave_library();
  return line;
}

SourceLine line_of_call_in(const events::BinaryFile& binary, std::uint64_t return_address) {
  return locator().locate(binary, return_address - 1).line;
}

std::vector<SourceLine> users_lines_in(const events::BinaryFile& binary, std::uint64_t return_address) {
  return locator().locate(binary, return_address - 1).users_lines;
}

bool is_by_operator(const events::BinaryFile& binary, std::uint64_t return_address) {
  return locator().locate(binary, return_address - 1).is_by_operator;
}

bool is_user_code(const void* address) {
  return locator().locate(reinterpret_cast<std::uintptr_t>(address)).origin == Origin::User;
}

}  // namespace tilepod::report
