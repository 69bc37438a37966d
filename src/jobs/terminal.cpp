#include "jobs/terminal.hpp"

#include <fmt/color.h>

#include <utility>

#include "toolchain/process.hpp"

namespace tilepod::jobs {
namespace {

using toolchain::is_on_terminal;

std::string coloured(std::string_view line) {
  using Colour = fmt::terminal_color;
  static constexpr std::pair<std::string_view, Colour> kKeyWords[] = {
      {" error:", Colour::red},       {" deadlock:", Colour::red}, {" timeout:", Colour::red},
      {" warning:", Colour::magenta}, {" advice:", Colour::cyan},  {"  fix:", Colour::green}};
  for (const auto& [word, colour] : kKeyWords) {
    const std::size_t at = line.find(word);
    if (at == std::string_view::npos) continue;
    return fmt::format("{}{}{}", line.substr(0, at), fmt::styled(word, fmt::emphasis::bold | fmt::fg(colour)),
                       line.substr(at + word.size()));
  }
  return std::string(line);
}

}  // namespace

void show_progress(std::string_view text) {
  constexpr std::size_t kWidth = 79;
  if (is_on_terminal()) fmt::print(stderr, "\r\x1b[K{}", text.substr(0, kWidth));
}

void announce(std::string_view text) {
  if (is_on_terminal()) fmt::print(stderr, "tilepod: {}\n", text);
}

void print_report(std::string_view text) {
  const bool has_colour = is_on_terminal() && toolchain::variable("NO_COLOR").empty();
  while (!text.empty()) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    fmt::print(stderr, "{}", has_colour ? coloured(line) : std::string(line));
    text.remove_prefix(line.size());
  }
}

}  // namespace tilepod::jobs
