// Findings that a user has accepted.
#pragma once

#include <filesystem>
#include <optional>

#include "report/finding.hpp"

namespace tilepod::report {

/// Each line is `KIND FILE[:LINE]`, where both may hold shell patterns. `#` starts a comment.
class Suppressions {
 public:
  /// Throws std::invalid_argument, naming the file and the line.
  void read(const std::filesystem::path& file);
  bool accepts(const Finding& finding) const;

 private:
  struct Rule {
    std::string kind;
    std::string file;
    std::optional<int> line;
  };

  std::vector<Rule> rules_;
};

}  // namespace tilepod::report
