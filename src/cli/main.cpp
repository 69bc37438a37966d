// The `tilepod` command.
#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cli/atomic_benchmark.hpp"
#include "cli/bench_command.hpp"
#include "cli/check_command.hpp"
#include "cli/golden_commands.hpp"
#include "cli/help_examples.hpp"
#include "cli/launcher.hpp"
#include "cli/model_commands.hpp"
#include "cli/profile_command.hpp"
#include "cli/rank_keeper.hpp"
#include "cli/run_command.hpp"
#include "cli/sweep_command.hpp"
#include "cli/terminal.hpp"
#include "cli/tune_command.hpp"
#include "fabric/job.hpp"
#include "toolchain/driver.hpp"
#include "toolchain/environment.hpp"
#include "toolchain/source_cache.hpp"

namespace tilepod::cli {
namespace {

using toolchain::Installation;

constexpr int kMostSchedules = 10'000;

CLI::App& add_job_command(CLI::App& app, const std::string& name, const std::string& purpose, RunOptions& options) {
  CLI::App& command = *app.add_subcommand(name, fmt::format("{}: tilepod {} [OPTIONS] PROGRAM [ARGS]", purpose, name));
  command.prefix_command();
  command.add_option("-n,--ranks", options.ranks, "Start this many ranks; without it, the command runs as given")
      ->check(CLI::Range(1, fabric::kMaxMembers));
  CLI::Option* hosts =
      command.add_option("-H,--hosts", options.hosts, "Share the ranks out over these hosts: A,B or A:8,B:8");
  hosts->delimiter(',')->allow_extra_args(false);
  if (name != "run") hosts->group("")->check([](const std::string& /*host*/) { return fabric::kWhyNotObserved; });
  command.add_option("--chip", options.chip,
                     "910b1 (default), 910b2, 910b3, 910b4, 910c, 950, or the path of a chip file");
  command.add_option("--timeout", options.timeout_seconds, "Stop after this many seconds, and list who waits for what")
      ->check(CLI::Range(0.0, kLongestTimeoutSeconds));
  command.add_flag("--poison", options.poisons, "Fill fresh tiles and device memory with NaN patterns");
  return command;
}

CLI::App& add_run_command(CLI::App& app, RunOptions& options) {
  CLI::App& run = add_job_command(app, "run", "Run a program or a source file", options);
  run.add_option("--gdb", options.debugged_rank,
                 "When tilepod stops the job, open this rank's faulting or waiting block in gdb")
      ->check(CLI::Range(0, fabric::kMaxMembers - 1));
  CLI::Option* counts =
      run.add_flag("--count-events", options.counts_events, "Run in repeatable turns, and count what the pod reports");
  run.add_option("--seed", options.seed, "Choose the order of turns")->check(CLI::NonNegativeNumber)->needs(counts);
  return run;
}

CLI::App& add_check_command(CLI::App& app, CheckOptions& options) {
  CLI::App& check = add_job_command(app, "check", "Run it and name its synchronisation bugs", options.run);
  check.add_option("--seed", options.run.seed, "Choose the schedule; one seed repeats exactly")
      ->check(CLI::NonNegativeNumber);
  check.add_option("--schedules", options.schedules, "Run this many times, with seeds from --seed up")
      ->check(CLI::Range(1, kMostSchedules));
  check.add_option("--json", options.json, "Also write the findings to this file");
  check
      .add_option("--suppress,--suppressions", options.suppressions,
                  "Accept the findings that this file lists, as KIND FILE[:LINE]")
      ->allow_extra_args(false);
  return check;
}

CLI::App& add_profile_command(CLI::App& app, ProfileOptions& options) {
  CLI::App& profile =
      add_job_command(app, "profile", "Predict its time on the chip, and say what to change", options.run);
  profile.add_flag("--no-data", options.run.skips_data,
                   "Skip the arithmetic, for kernels whose control flow does not depend on it");
  profile.add_option("--json", options.json, "Also write the report to this file");
  profile.add_option("--html", options.html, "Write a page with the summary, the advice and a timeline");
  profile.add_option("--trace", options.trace, "Write a trace for Perfetto");
  return profile;
}

/// `cc-on COMPILER ARGS`, which is how CMake calls a target's launcher.
int compile_as_launcher(const Installation& installation, const toolchain::Arguments& arguments) {
  if (!installation.owns(arguments[1])) setenv("TILEPOD_CXX", arguments[1].c_str(), 1);
  return toolchain::compile(installation, {arguments.begin() + 2, arguments.end()});
}

int dispatch(const std::string& name, const toolchain::Arguments& arguments) {
  const Installation installation = Installation::of_this_program();
  if (name == "mpirun" || name == "mpiexec") return launch_ranks(arguments);
  const std::string command = arguments.empty() ? "" : arguments.front();
  if (command == "cc") return toolchain::compile(installation, {arguments.begin() + 1, arguments.end()});
  if (command == "cc-on" && arguments.size() > 1) return compile_as_launcher(installation, arguments);
  if (command == kLaunchCommand) return launch_ranks({arguments.begin() + 1, arguments.end()});
  if (command == kKeepRankCommand) return keep_rank({arguments.begin() + 1, arguments.end()});

  CLI::App app("tilepod builds and runs PTO and PTO-COMM programs on a virtual Ascend pod", "tilepod");
  app.set_version_flag("--version", "tilepod " TILEPOD_VERSION);
  app.require_subcommand(0, 1);
  app.add_subcommand("cc", "Compile and link as bisheng does, with its flags");
  CLI::App& env = *app.add_subcommand("env", "Print shell exports with which a CMake project builds unchanged");
  std::string pto_headers;
  env.add_option("--pto-headers", pto_headers, "Build with the PTO headers in this include folder, for the 910");
  RunOptions run_options;
  const CLI::App& run = add_run_command(app, run_options);
  CheckOptions check_options;
  const CLI::App& check = add_check_command(app, check_options);
  ProfileOptions profile_options;
  const CLI::App& profile = add_profile_command(app, profile_options);
  BenchOptions bench_options;
  const CLI::App& bench = add_bench_command(app, bench_options);
  Commands commands(app, installation);
  add_tune_command(commands);
  add_golden_commands(commands);
  add_sweep_command(commands);
  add_model_commands(commands);
  add_help_examples(app);
  try {
    app.parse(toolchain::Arguments(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? fabric::kClean : fabric::kBadUsage;
  }

  if (env.parsed()) {
    fmt::print("{}", toolchain::shell_exports(installation, pto_headers));
    return fabric::kClean;
  }
  if (run.parsed()) {
    run_options.command = run.remaining();
    return run_program(installation, run_options);
  }
  if (check.parsed()) {
    check_options.run.command = check.remaining();
    return check_program(installation, check_options);
  }
  if (profile.parsed()) {
    profile_options.run.command = profile.remaining();
    return profile_program(installation, profile_options);
  }
  if (bench.parsed() && bench_options.subject == "atomic")
    return run_atomic_benchmark(installation, bench, bench_options);
  if (const std::optional<int> status = commands.run()) return *status;
  if (bench.parsed()) return run_benchmark(installation, plan_of(bench, bench_options), bench_options);
  fmt::print(stderr, "{}", app.help());
  return fabric::kBadUsage;
}

}  // namespace
}  // namespace tilepod::cli

int main(int argc, char** argv) {
  try {
    const int status = tilepod::cli::dispatch(std::filesystem::path(argv[0]).filename(), {argv + 1, argv + argc});
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot write the output");
    return status;
  } catch (const std::exception& error) {
    tilepod::cli::show_progress("");
    std::fprintf(stderr, "tilepod: %s\n", error.what());
    return tilepod::fabric::kBadUsage;
  }
}
