#include "jobs/debugging.hpp"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "jobs/process_tree.hpp"
#include "toolchain/installation.hpp"
#include "toolchain/process.hpp"
#include "toolchain/usage_error.hpp"

namespace tilepod::jobs {

void Debugging::check(int ranks) const {
  if (!rank) return;
  if (!toolchain::find_program("gdb")) throw toolchain::UsageError("--gdb needs gdb in PATH; install the package gdb");
  if (ranks > 0 && *rank >= ranks) {
    throw toolchain::UsageError(
        fmt::format("--gdb {} names no rank; -n {} gives ranks 0 to {}", *rank, ranks, ranks - 1));
  }
}

toolchain::Arguments Debugging::build_flags() const {
  return rank ? toolchain::Arguments{"-g", "-O0"} : toolchain::Arguments{};
}

void Debugging::attach_to(pid_t process) const {
  const std::string script = toolchain::Installation::of_this_program().data_folder() / "gdb/tilepod.py";
  toolchain::Arguments gdb{"gdb", "-q", "-ix", script, "-p", std::to_string(process)};
  for (const char* setting : {"debuginfod enabled off", "print thread-events off", "breakpoint pending on"})
    toolchain::append(gdb, {"-iex", fmt::format("set {}", setting)});
  const std::string condition = block ? fmt::format(" if $rank() == {} && $block() == {}", *rank, *block) : "";
  for (const std::string& place : breakpoints)
    toolchain::append(gdb, {"-ex", fmt::format("break {}{}", place, condition)});
  for (const std::string& command : toolchain::joined({"continue", "backtrace"}, commands))
    toolchain::append(gdb, {"-ex", command});
  if (isatty(STDIN_FILENO) == 0) gdb.emplace_back("-batch");
  const pid_t debugger = start_child(gdb, SIGKILL, CtrlC::Delivered);
  while (waitpid(debugger, nullptr, 0) < 0 && errno == EINTR) continue;
}

}  // namespace tilepod::jobs
