#include "toolchain/tokenizer.hpp"

#include <string>

#include "toolchain/arguments.hpp"

namespace tilepod::toolchain {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' || (c & 0x80) != 0;
}

class Tokenizer {
 public:
  explicit Tokenizer(std::string_view text) : text_(text) {}

  TokenizedText run() {
    if (text_.starts_with("\xEF\xBB\xBF")) at_ = 3;
    result_.tokens.reserve(text_.size() / 4);
    while (at_ < text_.size()) step();
    return std::move(result_);
  }

 private:
  char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }

  /// g++'s preprocessor spells letters beyond ASCII as escapes with a U.
  bool is_in_word() const {
    return is_word_character(peek()) || (peek() == '\\' && (peek(1) == 'u' || peek(1) == 'U'));
  }

  void step() {
    const std::size_t start = at_;
    const char c = peek();
    if (c == ' ' || (c >= '\t' && c <= '\r')) {
      ++at_;
    } else if (c == '#') {
      skip_line();
      result_.directives.push_back(text_.substr(start, at_ - start));
    } else if (c == '/' && peek(1) == '/') {
      skip_line();
    } else if (c == '/' && peek(1) == '*') {
      at_ += 2;
      skip_past("*/");
    } else {
      const TokenKind kind = skip_token();
      result_.tokens.push_back({text_.substr(start, at_ - start), kind});
    }
  }

  TokenKind skip_token() {
    const std::size_t start = at_;
    const char c = peek();
    if (is_digit(c) || (c == '.' && is_digit(peek(1)))) {
      skip_number();
    } else if (c == '"' || c == '\'') {
      skip_quoted();
    } else if (is_in_word()) {
      while (is_in_word()) ++at_;
      if (peek() != '"' || !is_one_of(text_.substr(start, at_ - start), {"R", "LR", "uR", "UR", "u8R"}))
        return TokenKind::Word;
      skip_raw_string();
    } else {
      at_ += punctuation_length();
      return TokenKind::Punctuation;
    }
    return TokenKind::Literal;
  }

  std::size_t punctuation_length() const {
    const std::string_view rest = text_.substr(at_);
    if (!is_one_of(rest.substr(0, 1), {"<", ".", ":", "-", "=", "!"})) return 1;
    if (rest.starts_with("<<<")) return !result_.tokens.empty() && result_.tokens.back().text == "operator" ? 2 : 3;
    if (is_one_of(rest.substr(0, 3), {"...", "<=>"})) return 3;
    return is_one_of(rest.substr(0, 2), {"::", "->", "<<", "<=", "==", "!="}) ? 2 : 1;
  }

  void skip_past(std::string_view end) {
    const std::size_t found = text_.find(end, at_);
    at_ = found == std::string_view::npos ? text_.size() : found + end.size();
  }

  void skip_line() {
    for (; at_ < text_.size() && peek() != '\n'; ++at_) {
      if (peek() == '\\' && peek(1) == '\n') ++at_;
      if (peek() == '\\' && peek(1) == '\r' && peek(2) == '\n') at_ += 2;
    }
  }

  void skip_number() {
    while (is_word_character(peek()) || peek() == '.' || (peek() == '\'' && is_word_character(peek(1)))) ++at_;
  }

  /// An unclosed quote, which the compiler will report, ends with its line.
  void skip_quoted() {
    const char quote = text_[at_++];
    while (at_ < text_.size() && peek() != quote && peek() != '\n') at_ += peek() == '\\' ? 2 : 1;
    at_ = std::min(at_ + 1, text_.size());
  }

  void skip_raw_string() {
    const std::size_t delimiter = ++at_;
    skip_past("(");
    std::string end = ")";
    end.append(text_.substr(delimiter, at_ - 1 - delimiter)).push_back('"');
    skip_past(end);
  }

  std::string_view text_;
  std::size_t at_ = 0;
  TokenizedText result_;
};

}  // namespace

TokenizedText tokenize(std::string_view text) { return Tokenizer(text).run(); }

}  // namespace tilepod::toolchain
