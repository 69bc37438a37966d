// Runs a job's command to its end: serves the observer, names what went wrong, and leaves no process behind.
#pragma once

#include <functional>

#include "events/observer.hpp"
#include "jobs/debugging.hpp"
#include "toolchain/arguments.hpp"

namespace tilepod::jobs {

struct JobCommand {
  toolchain::Arguments words;
  int kept_ranks;  // 0 unless the command tells the job how each rank ends
  /// It is asked to end before it is killed, since it may have files to remove.
  bool cleans_up;
  bool spans_hosts = false;  // its ranks then speak for themselves
  Debugging debugging = {};
  /// Called after Ctrl-C, once the job is gone.
  std::function<void()> before_dying = [] {};
};

/// Returns tilepod's exit status. `observer` may be null.
int supervise(fabric::Job& job, const JobCommand& command, events::Observer* observer);

}  // namespace tilepod::jobs
