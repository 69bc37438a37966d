// Runs a program in modelled time.
#pragma once

#include "jobs/run.hpp"
#include "report/profile.hpp"
#include "timing/profiler.hpp"

namespace tilepod::jobs {

struct ProfileResult {
  report::Profile profile;
  int exit_status;
};

/// Throws as `run_program` does. `if_cut_short` gets the profile before that, and before Ctrl-C ends this process.
ProfileResult profile_program(const toolchain::Installation& installation, const RunOptions& options,
                              timing::Profiler::Wanted wanted,
                              const std::function<void(const report::Profile&)>& if_cut_short);

/// Runs it in modelled time, with no report.
int predict_program(const toolchain::Installation& installation, const RunOptions& options);

/// The chip that the options or the environment name, or null.
const chip::Chip* chosen_chip(const RunOptions& options);

timing::Target chosen_target(const RunOptions& options);

/// A job that runs in the time of `model`.
class TimedJob {
 public:
  /// `target` is the model's. `listener` gets the events in the model's place, and must pass them on.
  TimedJob(timing::PodModel& model, const timing::Target& target, const RunOptions& options,
           events::Listener* listener = nullptr);

  fabric::Job& job() { return job_; }
  int run(const JobCommand& command) { return supervise(job_, command, &observer_); }
  report::Status ending(int exit_status) const { return ending_of(job_, exit_status); }
  const events::SiteTable& sites() const { return observer_.sites(); }

 private:
  fabric::Job job_;
  events::Observer observer_;
};

}  // namespace tilepod::jobs
