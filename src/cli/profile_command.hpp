// `tilepod profile`.
#pragma once

#include "cli/run_command.hpp"
#include "timing/pod_model.hpp"

namespace tilepod::cli {

struct ProfileOptions {
  RunOptions run;
  std::string json;
  std::string html;
  std::string trace;
};

/// Returns the exit status. Throws as `run_program` does, and for a file that cannot be written.
int profile_program(const toolchain::Installation& installation, const ProfileOptions& options);

/// Runs it in modelled time, with no report.
int predict_program(const toolchain::Installation& installation, const RunOptions& options);

/// The chip that the options or the environment name, or null.
const chip::Chip* chosen_chip(const RunOptions& options);

/// A job that runs in the time of `model`.
class TimedJob {
 public:
  TimedJob(timing::PodModel& model, const RunOptions& options);

  int run(const JobCommand& command) { return supervise(job_, command, &observer_); }
  report::Status ending(int exit_status) const { return ending_of(job_, exit_status); }
  const events::SiteTable& sites() const { return observer_.sites(); }

 private:
  fabric::Job job_;
  events::Observer observer_;
};

}  // namespace tilepod::cli
