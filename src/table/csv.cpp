#include "table/csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <fstream>

namespace tilepod::table {
namespace {

std::string text_of(const std::filesystem::path& path) {
  constexpr std::streamsize kMostBytes = 16 << 20;
  const auto refusal = [&path](const char* cause) {
    return std::invalid_argument(fmt::format("{}: {}", path.string(), cause));
  };
  std::ifstream file(path, std::ios::binary);
  std::string text(kMostBytes + 1, '\0');
  if (!file.is_open() || file.read(text.data(), kMostBytes + 1).bad()) throw refusal(std::strerror(errno));
  if (file.gcount() > kMostBytes) throw refusal("a table has at most 16 MiB");
  text.resize(file.gcount());
  if (text.find('\0') != std::string::npos) throw refusal("it is not UTF-8 text; save it as CSV in UTF-8");
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0) + "\n";
}

/// The one that most lines have, since a title or a cell may hold another.
std::string_view separator_of(std::string_view text) {
  const auto frequency = [text](std::string_view separator) {
    std::size_t lines = 0;
    std::size_t all = 0;
    for (std::size_t at = 0, line_end = 0; (at = text.find(separator, at)) != std::string_view::npos; ++at, ++all) {
      if (at < line_end) continue;
      line_end = text.find_first_of("\r\n", at);
      ++lines;
    }
    return std::pair(lines, all);
  };
  constexpr std::string_view kSeparators[] = {",", ";", "\t", "，", "；"};
  return *std::ranges::max_element(kSeparators, {}, frequency);
}

}  // namespace

std::vector<Record> read_csv(const std::filesystem::path& path) {
  const std::string text = text_of(path);
  const std::string_view separator = separator_of(text);
  std::vector<Record> records;
  Record record{1, {{}}};
  int line = 1;
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const bool ends_line = letter == '\n' || (letter == '\r' && text[at + 1] != '\n');
    line += ends_line ? 1 : 0;
    std::string& cell = record.cells.back();
    const bool separates = text.compare(at, separator.size(), separator) == 0;
    if (letter == '"' && is_quoted && text[at + 1] == '"') {
      cell += text[++at];
    } else if (letter == '"' && (is_quoted || cell.find_first_not_of(" \t") == std::string::npos)) {
      is_quoted = !is_quoted;
    } else if (is_quoted || (!separates && !ends_line)) {
      cell += letter;
    } else {
      at += separates ? separator.size() - 1 : 0;
      cell.erase(cell.find_last_not_of(" \t\r") + 1).erase(0, cell.find_first_not_of(" \t"));
      if (ends_line && !std::ranges::all_of(record.cells, &std::string::empty)) records.push_back(record);
      ends_line ? void(record = {line, {{}}}) : void(record.cells.emplace_back());
    }
  }
  if (is_quoted) throw std::invalid_argument(fmt::format("{}:{}: a quote is never closed", path.string(), record.line));
  return records;
}

}  // namespace tilepod::table
