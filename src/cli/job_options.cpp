#include "cli/job_options.hpp"

#include <fmt/format.h>

#include "chip/system.hpp"

namespace tilepod::cli {

std::string usage_of(const char* name, const char* purpose) {
  return fmt::format("{}: tilepod {} [OPTIONS] PROGRAM [ARGS]", purpose, name);
}

void add_job_options(CLI::App& command, jobs::RunOptions& options) {
  accept_program(command);
  command.final_callback([&command, &options] { options.command = program_of(command); });
  command.add_option("-n,--ranks", options.ranks, "Start this many ranks; without it, the command runs as given")
      ->check(CLI::Range(1, fabric::kMaxMembers));
  CLI::Option* hosts =
      command.add_option("-H,--hosts", options.hosts, "Share the ranks out over these hosts: A,B or A:8,B:8");
  hosts->delimiter(',')->allow_extra_args(false);
  if (command.get_name() != "run")
    hosts->group("")->check([](const std::string& /*host*/) { return fabric::kWhyNotObserved; });
  command.add_option("--chip", options.chip,
                     "910b1 (default), 910b2, 910b3, 910b4, 910c, 950, or the path of a chip file");
  command.add_option("--timeout", options.timeout_seconds, "Stop after this many seconds, and list who waits for what")
      ->check(CLI::Range(0.0, jobs::kLongestTimeoutSeconds));
  command.add_flag("--poison", options.poisons, "Fill fresh tiles and device memory with NaN patterns");
  add_build_options(command, options.build_flags);
}

CLI::Option* add_system_option(CLI::App& command, std::string& system) {
  return command.add_option("--system", system,
                            fmt::format("How the devices are joined: {}, or the path of a system file; the chip's own",
                                        fmt::join(chip::kSystemNames, ", ")));
}

}  // namespace tilepod::cli
