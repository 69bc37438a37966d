// Splits C++ text into tokens, for a rewriter that needs to tell code from strings and to pair brackets.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace tilepod::toolchain {

enum class TokenKind : std::uint8_t { Word, Literal, Punctuation };

/// `<<<` is one token, but never after `operator`. Each `>` is its own, since it may close a template's arguments.
struct Token {
  std::string_view text;  // points into the tokenized text
  TokenKind kind;
};

struct TokenizedText {
  std::vector<Token> tokens;
  std::vector<std::string_view> directives;  // whole lines that start with `#`; they hold no tokens
};

TokenizedText tokenize(std::string_view text);

}  // namespace tilepod::toolchain
