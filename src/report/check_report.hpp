// The checker's findings as text and as JSON.
#pragma once

#include "report/finding.hpp"

namespace tilepod::report {

struct CheckReport {
  std::vector<Finding> findings;
  std::size_t suppressed = 0;
  std::uint64_t first_seed = 0;
  int schedules = 1;
  bool saw_kernels = true;

  bool has_errors() const;
  /// Ends with a line of totals.
  std::string text() const;
  std::string json() const;
};

}  // namespace tilepod::report
