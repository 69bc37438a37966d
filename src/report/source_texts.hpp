// The texts of users' source lines.
#pragma once

#include <map>

#include "report/finding.hpp"

namespace tilepod::report {

/// Reads each file once.
class SourceTexts {
 public:
  /// Without its line end and trailing spaces. Null if the file is not at hand, or has no such line.
  const std::string* line(const std::string& file, int number);
  /// Without its indentation either. Empty if it is not at hand, or too long to show.
  std::string quote(const SourceLine& source);

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace tilepod::report
