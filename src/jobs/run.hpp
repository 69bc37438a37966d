// Builds a program if need be, and runs it on its ranks.
#pragma once

#include <cstdint>

#include "jobs/supervisor.hpp"
#include "report/run_report.hpp"
#include "toolchain/installation.hpp"

namespace tilepod::jobs {

constexpr double kLongestTimeoutSeconds = 1e9;

struct RunOptions {
  int ranks = 0;  // 0 runs the command as given
  std::vector<std::string> hosts{};
  std::string chip;
  std::string system{};  // in modelled time
  double timeout_seconds = 0;
  bool poisons = false;
  Debugging debugging{};
  bool skips_data = false;  // in modelled time
  bool counts_events = false;
  bool reorders = false;
  std::uint64_t seed = 0;
  toolchain::Arguments build_flags{};  // for a source file
  toolchain::Arguments command{};
};

/// Puts the chosen chip in the environment, and returns the flags that build for it.
toolchain::Arguments chip_flags(const RunOptions& options);

/// The user's command without a leading `--`. Throws UsageError if that leaves nothing.
toolchain::Arguments program_and_arguments(toolchain::Arguments command);

/// Builds the program if need be, and sets the environment for it.
JobCommand job_command(const toolchain::Installation& installation, const RunOptions& options);

/// The words of the command and the chip and system files, which no report may replace.
toolchain::Arguments inputs_of(const RunOptions& options);

/// Calls `prepare`. If that throws or is interrupted, `conclude` is called first, so that no earlier report stays.
void prepare_or_conclude(const std::function<void()>& prepare, const std::function<void(report::Status)>& conclude);

/// For a job that `supervise` has ended with `exit_status`.
report::Status ending_of(const fabric::Job& job, int exit_status);

/// Returns the exit status. Throws if the program cannot be built or started. `conclude` is called in any case.
int run_program(
    const toolchain::Installation& installation, const RunOptions& options,
    const std::function<void(const report::RunReport&)>& conclude = [](const auto& /*report*/) {});

}  // namespace tilepod::jobs
