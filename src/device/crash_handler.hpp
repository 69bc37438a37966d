// Turns a crash in a block into a report with its line.
#pragma once

#include <array>
#include <csignal>

namespace tilepod::device {

inline constexpr std::array kCrashSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};

/// Crashes outside blocks go to the handler that the program had.
void catch_crashes_on_this_thread();

}  // namespace tilepod::device
