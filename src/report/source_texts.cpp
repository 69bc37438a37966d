#include "report/source_texts.hpp"

#include <filesystem>
#include <fstream>

namespace tilepod::report {

const std::string* SourceTexts::line(const std::string& file, int number) {
  const auto [entry, is_new] = files_.try_emplace(file);
  std::vector<std::string>& lines = entry->second;
  if (std::error_code ignored; is_new && std::filesystem::is_regular_file(file, ignored)) {
    std::ifstream stream(file);
    for (std::string text; std::getline(stream, text);) lines.push_back(text.erase(text.find_last_not_of(" \t\r") + 1));
    if (!lines.empty() && lines.front().starts_with("\xEF\xBB\xBF")) lines.front().erase(0, 3);
  }
  return number >= 1 && number <= std::ssize(lines) ? &lines[number - 1] : nullptr;
}

std::string SourceTexts::quote(const SourceLine& source) {
  constexpr std::size_t kLongestQuote = 160;
  const std::string* text = line(source.file, source.line);
  if (text == nullptr || text->empty()) return {};
  std::string trimmed = text->substr(text->find_first_not_of(" \t"));
  return trimmed.size() > kLongestQuote ? "" : trimmed;
}

}  // namespace tilepod::report
