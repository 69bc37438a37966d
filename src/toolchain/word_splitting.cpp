#include "toolchain/word_splitting.hpp"

#include <fmt/core.h>

#include <cctype>

#include "toolchain/files.hpp"
#include "toolchain/usage_error.hpp"

namespace tilepod::toolchain {
namespace {

constexpr int kDeepestNesting = 32;

bool is_space(char c) { return std::isspace(static_cast<unsigned char>(c)) != 0; }

void expand_into(Arguments& expanded, const Arguments& arguments, int depth) {
  for (const std::string& argument : arguments) {
    if (!argument.starts_with('@')) {
      expanded.push_back(argument);
      continue;
    }
    if (depth == kDeepestNesting)
      throw UsageError(fmt::format("response file '{}' includes itself", argument.substr(1)));
    expand_into(expanded, split_quoted(read_file(argument.substr(1))), depth + 1);
  }
}

}  // namespace

Arguments split_quoted(std::string_view text) {
  Arguments words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote == 0 && is_space(c)) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (c == '\\' && at + 1 < text.size()) {
      words.back() += text[++at];
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else {
      words.back() += c;
    }
  }
  return words;
}

Arguments expand_response_files(const Arguments& arguments) {
  Arguments expanded;
  expand_into(expanded, arguments, 0);
  return expanded;
}

Arguments prerequisites_of(std::string_view rules) {
  Arguments words(1);
  for (std::size_t at = 0; at < rules.size(); ++at) {
    const std::string_view pair = rules.substr(at, 2);
    if (is_one_of(pair, {"\\ ", "\\#", "$$"})) {
      words.back() += rules[++at];
    } else if (pair == "\\\n" || is_space(rules[at])) {
      words.emplace_back();
    } else {
      words.back() += rules[at];
    }
  }
  std::erase_if(words, [](const std::string& word) { return word.empty() || word.ends_with(':'); });
  return words;
}

}  // namespace tilepod::toolchain
