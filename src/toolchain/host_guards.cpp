#include "toolchain/host_guards.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <iomanip>
#include <set>
#include <sstream>

#include "toolchain/arguments.hpp"
#include "toolchain/files.hpp"
#include "toolchain/line_marker.hpp"
#include "toolchain/tokenizer.hpp"

namespace tilepod::toolchain {
namespace {

/// A line of the user's own in preprocessed text.
struct UserLine {
  std::string_view quoted_file;
  int number;
  std::string_view text;
};

std::vector<UserLine> user_lines(std::string_view preprocessed, std::string_view own_headers) {
  std::vector<UserLine> lines;
  std::set<std::string_view> user_files;
  UserLine next{};
  bool is_users = false;
  for (std::size_t start = 0, end = 0; start < preprocessed.size(); start = end + 1) {
    end = std::min(preprocessed.find('\n', start), preprocessed.size());
    next.text = preprocessed.substr(start, end - start);
    const std::optional<LineMarker> marker = as_line_marker(next.text);
    if (!marker) {
      if (is_users && next.text.find_first_not_of(" \t\r") != std::string_view::npos) lines.push_back(next);
      ++next.number;
      continue;
    }
    next.number = static_cast<int>(marker->line);
    next.quoted_file = marker->quoted_file;
    if (!marker->is_system_header() && !marker->is_below(own_headers)) user_files.insert(next.quoted_file);
    is_users = user_files.contains(next.quoted_file);
  }
  return lines;
}

std::string unquoted(std::string_view quoted_file) {
  std::string file;
  std::istringstream(std::string(quoted_file)) >> std::quoted(file);
  return file;
}

/// What is known of the code at one depth of braces.
struct Scope {
  bool is_in_function = false;
  bool is_for_device = false;
};

}  // namespace

bool tests_device_macros(std::string_view preprocessed, std::string_view own_headers) {
  std::set<std::string_view> files;
  for (const UserLine& line : user_lines(preprocessed, own_headers)) files.insert(line.quoted_file);
  return std::ranges::any_of(files, [](std::string_view quoted_file) {
    const std::string file = unquoted(quoted_file);
    const std::string text = std::filesystem::is_regular_file(file) ? read_file(file) : "";
    return text.find("__CCE_AICORE__") != std::string::npos || text.find("__NPU_ARCH__") != std::string::npos;
  });
}

std::string warn_of_dropped_host_code(std::string_view compiled, std::string_view host_view,
                                      std::string_view own_headers) {
  std::set<std::pair<std::string_view, int>> kept;
  for (const UserLine& line : user_lines(compiled, own_headers)) kept.emplace(line.quoted_file, line.number);
  std::string warnings;
  std::set<std::string_view> warned;
  std::vector<Scope> scopes(1);
  Scope next;  // which a brace would open
  for (const UserLine& line : user_lines(host_view, own_headers)) {
    for (const Token& token : tokenize(line.text).tokens) {
      next.is_in_function = next.is_in_function || token.text == ")";
      next.is_for_device = next.is_for_device || is_one_of(token.text, {"aicore", "__global__"});
      if (token.text == "{") scopes.push_back(next);
      if (token.text == "}" && scopes.size() > 1) scopes.pop_back();
      if (!is_one_of(token.text, {"{", "}", ";"})) continue;
      next = scopes.back();
      if (token.text != ";" || !next.is_in_function || next.is_for_device) continue;
      if (kept.contains({line.quoted_file, line.number}) || !warned.insert(line.quoted_file).second) continue;
      warnings += fmt::format(
          "{}:{}: warning: this host code is left out, since tilepod defines __CCE_AICORE__ and __NPU_ARCH__ for all "
          "of a kernel file; remove the guard, or move the code to a file without kernels\n",
          unquoted(line.quoted_file), line.number);
    }
  }
  return warnings;
}

}  // namespace tilepod::toolchain
