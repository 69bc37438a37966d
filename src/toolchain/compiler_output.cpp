#include "toolchain/compiler_output.hpp"

#include <optional>
#include <sstream>
#include <utility>

namespace tilepod::toolchain {
namespace {

std::string without_colour(std::string line) {
  for (std::size_t at = 0; (at = line.find("\x1b[", at)) != std::string::npos;)
    line.erase(at, line.find_first_of("mK", at) + 1 - at);
  return line;
}

/// Empty for a line that goes on with an entry.
std::optional<Entry> entry_in(const std::string& line) {
  const std::size_t end = line.find(": ");
  if (end == std::string::npos || line.starts_with(' ')) return std::nullopt;
  Entry entry;
  entry.place = line.substr(0, end);
  entry.words = line.substr(std::min(line.find_first_not_of(' ', end + 1), line.size()));
  const std::size_t colon = entry.place.find(':');
  entry.file = entry.place.substr(0, colon);
  entry.line = colon != std::string::npos ? std::atoi(&entry.place[colon + 1]) : 0;
  return entry.line > 0 || starts_with_one_of(entry.words, {"In ", "At "}) ? std::optional(entry) : std::nullopt;
}

}  // namespace

std::vector<Diagnostic> diagnostics_in(const std::string& output, std::string& rest) {
  std::vector<Entry> entries;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    const std::string plain = without_colour(line);
    const bool is_include = starts_with_one_of(plain, {"In file included from ", "                 from "});
    if (std::optional<Entry> entry = is_include ? std::nullopt : entry_in(plain)) {
      entries.emplace_back(*entry).text = std::exchange(rest, {}) + line + "\n";
    } else if (!plain.ends_with(" generated.") || plain.find("error") == std::string::npos) {
      (is_include || entries.empty() || !rest.empty() ? rest : entries.back().text) += line + "\n";
    }
  }
  std::vector<Diagnostic> all;
  std::vector<Entry> context;
  for (Entry& entry : entries) {
    if (entry.is_context()) {
      context.push_back(std::move(entry));
    } else if (entry.is_note() && !all.empty()) {
      std::ranges::move(std::exchange(context, {}), std::back_inserter(all.back().notes));
      all.back().notes.push_back(std::move(entry));
    } else {
      const bool is_own = !context.empty() || all.empty();
      all.push_back({is_own ? std::exchange(context, {}) : all.back().context, is_own, std::move(entry)});
    }
  }
  for (const Entry& entry : context) rest += entry.text;
  return all;
}

std::string rule_in(const std::string& words) {
  const auto after = [&words](std::string_view mark) {
    const std::size_t at = words.find(mark);
    return at != std::string::npos ? words.substr(at + mark.size()) : "";
  };
  if (words.starts_with("error: static assertion failed due to")) return after("': ");
  if (words.starts_with("error: static assertion failed")) return after("failed: ");
  const std::string quoted = words.starts_with("error: static_assert failed") ? after(" \"") : "";  // up to clang 14
  return quoted.substr(0, quoted.size() - 1);
}

}  // namespace tilepod::toolchain
