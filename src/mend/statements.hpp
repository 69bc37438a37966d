// The statements of a source file, found by its brackets and semicolons alone.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "toolchain/tokenizer.hpp"

namespace tilepod::mend {

struct Statement {
  enum class Form : std::uint8_t { Simple, Jump, Block, Loop, Branch };

  Form form;
  std::size_t first;  // token
  std::size_t last;
  int parent;  // within its function, or -1
  int function;
  bool is_bare = false;  // the body of a loop or a branch, without braces
  int body = -1;         // of a loop
};

class Statements {
 public:
  /// `text` must outlive it.
  explicit Statements(std::string_view text);

  const Statement& operator[](int index) const { return statements_[index]; }
  std::string_view token(std::size_t index) const { return tokens_[index].text; }
  std::size_t begin_of(std::size_t token) const { return tokens_[token].text.data() - text_.data(); }
  std::size_t end_of(std::size_t token) const { return begin_of(token) + tokens_[token].text.size(); }
  std::string_view text_of(std::size_t first, std::size_t last) const {
    return text_.substr(begin_of(first), end_of(last) - begin_of(first));
  }
  int line_of(std::size_t token) const;

  /// The statement on the line that names `word`, or else all statements on the line as one.
  std::optional<int> on_line(int line, std::string_view word);
  /// A loop whose condition is on the line.
  std::optional<int> loop_on_line(int line) const;
  /// The token that closes the bracket, or the last.
  std::size_t closing(std::size_t token) const { return closings_[token]; }
  std::optional<std::size_t> find(const Statement& statement, std::string_view word) const;
  bool has_words(std::initializer_list<std::string_view> words) const;

 private:
  bool is(std::size_t index, std::string_view text) const { return index < tokens_.size() && token(index) == text; }
  bool is_block(std::size_t index) const;
  std::pair<std::size_t, std::size_t> tokens_on(int line) const;
  void parse_all(std::size_t first, std::size_t end, int parent, int function);
  /// These return the token behind what they have parsed.
  std::size_t parse(std::size_t first, std::size_t end, int parent, int function);
  std::size_t parse_control(int index, std::size_t end);
  std::size_t parse_body(int control, std::size_t first, std::size_t end);
  std::size_t parse_simple(int index, std::size_t end);

  std::string_view text_;
  std::vector<toolchain::Token> tokens_;
  std::vector<std::size_t> closings_;
  std::vector<std::size_t> line_starts_;
  std::vector<int> owners_;  // by token
  std::vector<Statement> statements_;
  int functions_ = 0;
};

}  // namespace tilepod::mend
