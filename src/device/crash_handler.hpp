// Turns a crash into a report with its line.
#pragma once

#include <array>
#include <csignal>

namespace tilepod::device {

inline constexpr std::array kCrashSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};

/// Crashes outside blocks go to the program's handler if it has one, and otherwise get their line too.
void catch_crashes_on_this_thread();

}  // namespace tilepod::device
