#include "calibration/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <regex>
#include <sstream>

#include "chip/chip.hpp"

namespace tilepod::calibration {

std::string Cells::operator[](std::string_view column) const {
  const auto index = static_cast<std::size_t>(std::ranges::find(header_, column) - header_.begin());
  return index < std::min(header_.size(), record_.cells.size()) ? record_.cells[index] : "";
}

std::string Cells::text(std::string_view column) const {
  if ((*this)[column].empty()) refuse(column, "given");
  return (*this)[column];
}

double Cells::positive(std::string_view column) const {
  const std::string text = (*this)[column];
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (end != text.data() + text.size() || !(value > 0 && value < 1e15)) refuse(column, "a positive number");
  return value;
}

Numbers Cells::numbers(std::string_view column, std::size_t count) const {
  Numbers values;
  std::istringstream parts((*this)[column]);
  for (std::int64_t value = 0; parts >> value && value >= 0; parts.ignore(parts.peek() == 'x' ? 1 : 0))
    values.push_back(value);
  if (values.size() != count || !parts.eof())
    refuse(column, count == 1 ? "a whole number" : fmt::format("{} numbers joined by x", count));
  return values;
}

Numbers Cells::find(std::string_view column, const char* pattern) const {
  constexpr std::size_t kLongestSearched = 1000;  // the search recurses
  const std::string text = (*this)[column].substr(0, kLongestSearched);
  std::smatch match;
  std::regex_search(text, match, std::regex(pattern));
  Numbers values;
  for (std::size_t group = 1; group < match.size(); ++group)
    values.push_back(std::strtoll(match.str(group).c_str(), nullptr, 0));
  return values;
}

std::int64_t Cells::choice(std::string_view column, const std::vector<std::string_view>& choices) const {
  const auto found = std::ranges::find(choices, (*this)[column]);
  if (found == choices.end()) refuse(column, fmt::format("one of {}", fmt::join(choices, ", ")));
  return found - choices.begin();
}

std::string Cells::chip(std::int64_t cube_cores) const {
  std::string name = (*this)["chip"];
  if (name == "A2" || name == "A2/A3" || name == "910B") return cube_cores == 20 ? "910b3" : "910b1";
  if (name == "A3") return "910c";
  if (name.starts_with("950")) return "950";
  return chip::is_shipped(name) ? chip::chip_named(name).name : own_chip_;
}

void Cells::refuse(std::string_view column, std::string_view wanted) const {
  if (std::ranges::count(header_, column) == 0) {
    throw std::invalid_argument(fmt::format("{}: there is no column '{}'; the first line names these: {}",
                                            file_.string(), column, fmt::join(header_, ", ")));
  }
  throw std::invalid_argument(
      fmt::format("{}:{}: {} is '{}', but must be {}", file_.string(), record_.line, column, (*this)[column], wanted));
}

}  // namespace tilepod::calibration
