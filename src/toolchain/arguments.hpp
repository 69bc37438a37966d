// Lists of command-line words.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace tilepod::toolchain {

using Arguments = std::vector<std::string>;

inline void append(Arguments& to, const Arguments& more) { to.insert(to.end(), more.begin(), more.end()); }

inline Arguments joined(Arguments first, const Arguments& second) {
  append(first, second);
  return first;
}

/// Asked of every token, and quick only where the choices fold into constants.
[[gnu::always_inline]] inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
#pragma GCC unroll 16
  for (const std::string_view choice : choices)
    if (word == choice) return true;
  return false;
}

inline bool starts_with_one_of(std::string_view word, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return word.starts_with(prefix); });
}

}  // namespace tilepod::toolchain
