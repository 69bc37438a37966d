// What the runtime asks of its supervisor. src/supervise defines these, so that no folder below it includes it.
#pragma once

#include <array>
#include <csignal>
#include <optional>
#include <string>

#include "fabric/job.hpp"

namespace tilepod::runtime {

inline constexpr std::array kCrashSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};

/// Called once the pod has started.
void start_supervision();
/// Crashes outside blocks go to the program's handler if it has one, and otherwise get their line too.
void catch_crashes_on_this_thread();
/// Python's faulthandler, which pytest turns on, may have taken the signals and the handler's stack since.
void reclaim_crashes();
[[noreturn]] void hold_for_debugger();

/// Stops every rank. If another has begun to, its message stands. `own_status` is for a program that has chosen
/// the status that it, or MPI's launcher, exits with.
[[noreturn]] void stop_job(fabric::ExitStatus status, const std::string& message, std::optional<int> own_status = {});
/// For failures before there is a job.
[[noreturn]] void exit_alone(fabric::ExitStatus status, const std::string& cause);
void print_to_stderr(const std::string& text);

}  // namespace tilepod::runtime
