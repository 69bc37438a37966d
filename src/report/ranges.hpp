// Sets of ranks and blocks, as people write them.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace tilepod::report {

/// "0-3, 7".
inline std::string ranges_of(const std::set<int>& numbers) {
  std::string text;
  for (auto first = numbers.begin(); first != numbers.end();) {
    const auto gap = std::adjacent_find(first, numbers.end(), [](int one, int next) { return next != one + 1; });
    const auto last = gap == numbers.end() ? std::prev(gap) : gap;
    text += fmt::format("{}{}", text.empty() ? "" : ", ", *first);
    if (last != first) text += fmt::format("-{}", *last);
    first = std::next(last);
  }
  return text;
}

}  // namespace tilepod::report
