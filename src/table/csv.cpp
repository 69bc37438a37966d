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

}  // namespace

std::vector<Record> read_csv(const std::filesystem::path& path) {
  const std::string text = text_of(path);
  const std::size_t first_separator = text.find_first_of(",;\t");
  const char separator = first_separator != std::string::npos ? text[first_separator] : ',';
  std::vector<Record> records;
  Record record{1, {{}}};
  int line = 1;
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const bool ends_line = letter == '\n' || (letter == '\r' && text[at + 1] != '\n');
    line += ends_line ? 1 : 0;
    std::string& cell = record.cells.back();
    const bool is_blank = cell.find_first_not_of(" \t") == std::string::npos;
    if (letter == '"' && is_quoted && text[at + 1] == '"') {
      cell += text[++at];
    } else if (letter == '"' && (is_quoted || is_blank)) {
      is_quoted = !is_quoted;
    } else if (is_quoted || (letter != separator && !ends_line)) {
      cell += letter;
    } else {
      cell.erase(cell.find_last_not_of(" \t\r") + 1).erase(0, cell.find_first_not_of(" \t"));
      if (ends_line && !std::ranges::all_of(record.cells, &std::string::empty)) records.push_back(record);
      ends_line ? void(record = {line, {{}}}) : void(record.cells.emplace_back());
    }
  }
  if (is_quoted) throw std::invalid_argument(fmt::format("{}:{}: a quote is never closed", path.string(), record.line));
  return records;
}

}  // namespace tilepod::table
