// Mends what a check has found, in a copy of the sources.
#pragma once

#include "jobs/check.hpp"
#include "report/fix_report.hpp"

namespace tilepod::jobs {

/// Throws UsageError unless the program is a source file, or `build_command` says how to build it.
void check_is_rebuildable(const CheckOptions& options, const std::string& build_command);

/// `found` is the report on the user's own program.
report::FixReport fix_program(const toolchain::Installation& installation, const CheckOptions& options,
                              const std::string& build_command, const report::CheckReport& found);

}  // namespace tilepod::jobs
