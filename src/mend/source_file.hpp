// One of the user's files with what has been inserted so far. It is never changed in place.
#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "mend/statements.hpp"

namespace tilepod::mend {

enum class Side : std::uint8_t { Before, After, Inside };

struct Addition {
  int statement;
  Side side;  // Inside is the start of a block
  std::string code;
};

class SourceFile {
 public:
  SourceFile(std::filesystem::path path, std::string text, std::vector<int> original_lines = {});
  SourceFile(const SourceFile&) = delete;
  SourceFile& operator=(const SourceFile&) = delete;

  const std::filesystem::path& path() const { return path_; }
  const std::string& text() const { return text_; }
  Statements& statements() { return statements_; }
  /// An inserted line counts as the one that it was put beside.
  int original_line(int line) const;

  /// In the file's own indentation and line ends, and with braces around a body that had none.
  std::shared_ptr<SourceFile> with(std::span<const Addition> additions) const;

 private:
  struct Splice {
    std::size_t at;
    std::string text;
    std::size_t removed = 0;
  };

  std::size_t start_of_line(std::size_t at) const;
  std::string indentation_at(std::size_t at) const;
  bool starts_line(std::size_t at) const;
  /// Where the line ends, if only a comment comes before that.
  std::optional<std::size_t> end_of_line_behind(std::size_t at) const;
  void splice(const Statement& statement, std::span<const Addition> additions, std::vector<Splice>& splices) const;

  std::filesystem::path path_;
  std::string text_;
  std::string line_end_;
  std::vector<int> original_lines_;  // empty while nothing has been inserted
  Statements statements_;
};

}  // namespace tilepod::mend
