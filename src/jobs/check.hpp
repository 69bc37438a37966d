// Runs a program under the checker.
#pragma once

#include "jobs/run.hpp"
#include "report/check_report.hpp"

namespace tilepod::jobs {

struct CheckOptions {
  RunOptions run;
  int schedules = 1;
  bool takes_warnings_as_errors = false;
  std::vector<std::string> suppressions;
};

struct CheckResult {
  report::CheckReport report;
  int exit_status;
};

/// Throws as `run_program` does, and for a file of suppressions that cannot be read. `if_cut_short` gets the report
/// before that, and before Ctrl-C ends this process.
CheckResult check_program(const toolchain::Installation& installation, const CheckOptions& options,
                          const std::function<void(const report::CheckReport&)>& if_cut_short);

}  // namespace tilepod::jobs
