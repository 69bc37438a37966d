#include "cli/flag_values.hpp"

#include <fmt/format.h>

#include <CLI/StringTools.hpp>
#include <regex>

#include "toolchain/usage_error.hpp"

namespace tilepod::cli {
namespace {

using toolchain::UsageError;

/// So that all_reduce, AllReduce and all-reduce are one.
std::string letters_of(const std::string& name) {
  return CLI::detail::to_lower(std::regex_replace(name, std::regex("[-_+]"), ""));
}

}  // namespace

std::vector<int> numbers_of(const char* flag, const std::string& given, const std::string& form) {
  const Names names = CLI::detail::split(form, 'x');
  std::vector<int> numbers(names.size());
  if (given.empty()) return numbers;
  if (!std::regex_match(given, std::regex(fmt::format(R"([1-9]\d{{0,8}}([xX]\d{{1,9}}){{{}}})", names.size() - 1)))) {
    throw UsageError(fmt::format("{} is '{}', but must be {} in whole numbers, the first from 1", flag, given, form));
  }
  std::ranges::transform(CLI::detail::split(CLI::detail::to_lower(given), 'x'), numbers.begin(),
                         [](const std::string& number) { return std::stoi(number); });
  return numbers;
}

std::string listed(const Names& names) { return fmt::format("{}", fmt::join(names, ", ")); }

int index_of_choice(const std::string& what, const std::string& given, const Names& names) {
  const auto found = std::ranges::find(names, letters_of(given), letters_of);
  if (found != names.end()) return static_cast<int>(found - names.begin());
  throw UsageError(fmt::format("{} is '{}', but must be one of {}", what, given, listed(names)));
}

ops::TileShape tile_of(const char* flag, const std::string& given) {
  const std::vector<int> extents = numbers_of(flag, given, "MxNxK");
  return {extents[0], extents[1], extents[2]};
}

ops::Swizzle swizzle_of(const std::string& given) {
  const std::vector<int> numbers = numbers_of("--swizzle", given, "OFFSETxDIRECTION");
  return {numbers[0], numbers[1]};
}

}  // namespace tilepod::cli
