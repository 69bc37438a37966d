// Preprocessed text as a row of tokens, with edits that leave every token on its own source line.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "toolchain/tokenizer.hpp"

namespace tilepod::toolchain {

/// A misuse of the language extensions. The message is a whole diagnostic: `file:line: error: ...`.
struct SourceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Tokens [begin, end).
struct TokenRange {
  std::size_t begin;
  std::size_t end;
};

class SourceEditor {
 public:
  /// `text` must outlive the editor.
  explicit SourceEditor(std::string_view text);

  std::size_t size() const { return tokenized_.tokens.size(); }
  /// Empty beyond either end, so that callers may look ahead and behind freely.
  std::string_view operator[](std::size_t at) const { return at < size() ? tokenized_.tokens[at].text : ""; }
  bool is_word(std::size_t at) const { return at < size() && tokenized_.tokens[at].kind == TokenKind::Word; }
  /// The tokens on one line, without address spaces.
  std::string spelling(TokenRange range) const;

  bool opens_bracket(std::size_t at) const;
  bool closes_bracket(std::size_t at) const;
  /// The other one of a pair of (), [] or {}. Throws SourceError if there is none.
  std::size_t partner(std::size_t bracket) const;
  /// The `>` for the `<` at `open`, if it has one before `limit`; otherwise it is a comparison.
  std::optional<std::size_t> closing_angle(std::size_t open, std::size_t limit) const;
  /// The parts of `range` between commas that are outside all brackets.
  std::vector<TokenRange> split_at_commas(TokenRange range) const;

  /// The runs of tokens that come from files below one of `folders`.
  std::vector<TokenRange> tokens_below(const std::vector<std::string>& folders) const;

  void insert_before(std::size_t at, std::string text);
  void insert_after(std::size_t at, std::string text);
  void replace(std::size_t at, std::string text);
  void erase(TokenRange range);
  /// Quicker than `erase`, but later tokens lose their columns.
  void remove(TokenRange range);
  /// Inserts text about which the compiler gives no warning. Later tokens keep their columns.
  void insert_generated_before(std::size_t at, std::string_view text);
  void insert_generated_after(std::size_t at, std::string_view text);
  /// A line marker that gives the text after it the line of token `at`, and silences warnings about that text.
  std::string marker_for_generated(std::size_t at) const;
  /// Silences warnings about the files below `folder`.
  void mark_as_system_headers(std::string_view folder);

  std::string edited_text();

  std::string_view file_of(std::size_t at) const;
  /// "file:line".
  std::string place_of(std::size_t at) const;
  [[noreturn]] void fail(std::size_t at, std::string_view message) const;

 private:
  struct Edit {
    std::size_t offset;
    std::size_t erased;
    std::string text;
  };
  struct Location {
    std::string_view quoted_file;
    std::size_t line;
    bool is_system_header;
  };

  std::size_t offset_of(std::string_view part) const { return part.data() - text_.data(); }
  Location locate(std::size_t at) const;
  void insert_generated(std::size_t offset, const Location& location, std::string_view text);

  std::string_view text_;
  TokenizedText tokenized_;
  std::vector<Edit> edits_;
};

}  // namespace tilepod::toolchain
