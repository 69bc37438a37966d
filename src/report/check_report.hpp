// The checker's findings as text, and in the formats of other tools.
#pragma once

#include "report/finding.hpp"
#include "report/status.hpp"

namespace tilepod::report {

std::string text_of(const Finding& finding, bool names_seed = false);

struct CheckReport {
  std::vector<Finding> findings;
  std::size_t suppressed = 0;
  std::uint64_t first_seed = 0;
  int schedules = 1;
  std::uint64_t launches = 0;
  Status ending = Status::Clean;  // of the run, whatever was found in it
  std::vector<std::string> notes{};

  bool has_errors() const;
  Status status() const;
  /// Ends with the verdict.
  std::string text() const;
  std::string json() const;
  /// A test for each finding, and one for the run itself.
  std::string junit() const;
  std::string sarif(std::string_view version_of_tilepod) const;
};

}  // namespace tilepod::report
