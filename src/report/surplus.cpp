#include "report/surplus.hpp"

#include "report/profile.hpp"

namespace tilepod::report {

std::string Surplus::message() const {
  std::string text = what;
  for (std::size_t index = 1; index < lines.size(); ++index) {
    const bool is_in_same_file = lines[index].file == lines.front().file;
    text += fmt::format("{}{}{}", index == 1 ? ", here and at " : ", ",
                        is_in_same_file ? "line " + std::to_string(lines[index].line) : lines[index].text(),
                        index + 1 == lines.size() ? "," : "");
  }
  text += enough.empty() ? " can go" : fmt::format(" can be {}", enough);
  if (!saving) return text;
  if (*saving < 1) return text + ", which saves no time";
  return text + fmt::format(", which saves a predicted {} or {:.1f}% of {}", time_text(*saving), 100 * share, kernel);
}

}  // namespace tilepod::report
