#include "cli/job_commands.hpp"

#include "cli/job_options.hpp"
#include "cli/report_file.hpp"
#include "jobs/fix.hpp"
#include "jobs/terminal.hpp"
#include "toolchain/environment.hpp"

namespace tilepod::cli {
namespace {

using toolchain::Installation;

constexpr int kMostSchedules = 10'000;

struct RunArguments : jobs::RunOptions {
  std::string json;
};

struct CheckArguments : jobs::CheckOptions {
  std::string json;
  std::string sarif;
  std::string junit;
  std::string patch;
  std::string build_command;
};

int run_and_report(const Installation& installation, const RunArguments& options) {
  const ReportFile json("--json", options.json, ReportKind::Run, jobs::inputs_of(options));
  return jobs::run_program(installation, options,
                           [&json](const report::RunReport& result) { json.write(result.json()); });
}

int check_and_print(const Installation& installation, const CheckArguments& options) {
  const toolchain::Arguments inputs = toolchain::joined(jobs::inputs_of(options.run), options.suppressions);
  const ReportFile json("--json", options.json, ReportKind::Check, inputs);
  const ReportFile sarif("--sarif", options.sarif, ReportKind::Sarif, inputs);
  const ReportFile junit("--junit", options.junit, ReportKind::CheckJunit, inputs);
  const ReportFile patch("--fix", options.patch, ReportKind::Patch, inputs);
  for (const ReportFile* other : {&json, &sarif, &junit}) patch.refuse_same_as(*other);
  if (patch.is_wanted()) jobs::check_is_rebuildable(options, options.build_command);
  json.refuse_same_as(sarif);
  json.refuse_same_as(junit);
  sarif.refuse_same_as(junit);
  const auto print = [&](const report::CheckReport& result) {
    if (result.ending != report::Status::NotBuilt) jobs::print_report(result.text());
    if (json.is_wanted()) json.write(result.json());
    if (sarif.is_wanted()) sarif.write(result.sarif(TILEPOD_VERSION));
    if (junit.is_wanted()) junit.write(result.junit());
    patch.write("");  // so that no earlier one stays
  };
  const jobs::CheckResult result = jobs::check_program(installation, options, print);
  print(result.report);
  if (patch.is_wanted()) {
    const report::FixReport fix = jobs::fix_program(installation, options, options.build_command, result.report);
    patch.write(fix.patch);
    jobs::print_report(fix.text(toolchain::shell_command({options.patch})));
  }
  return result.exit_status;
}

void add_run_command(Commands& commands) {
  auto [run, options] =
      commands.add<RunArguments>("run", usage_of("run", "Run a program or a source file"), run_and_report);
  add_job_options(run, options);
  run.add_option("--json", options.json, "Also write how the run has ended to this file");
  jobs::Debugging& debugging = options.debugging;
  CLI::Option* gdb =
      run.add_option(
             "--gdb", debugging.rank,
             "Open this rank in gdb: at a breakpoint, or at its faulting or waiting block when tilepod stops the job")
          ->check(CLI::Range(0, fabric::kMaxMembers - 1));
  CLI::Option* breaks = run.add_option("--break", debugging.breakpoints, "Stop that rank at this FILE:LINE or function")
                            ->allow_extra_args(false)
                            ->needs(gdb);
  run.add_option("--block", debugging.block, "Stop only this block there")
      ->check(CLI::NonNegativeNumber)
      ->needs(breaks);
  run.add_option("--ex", debugging.commands, "Give gdb this command at the first stop")
      ->allow_extra_args(false)
      ->needs(gdb);
  CLI::Option* counts =
      run.add_flag("--count-events", options.counts_events, "Run in repeatable turns, and count what the pod reports");
  run.add_flag("--reorder", options.reorders,
               "Run each operation as late or as early as its flags allow, so that a missing one shows")
      ->excludes(counts);
  run.add_option("--seed", options.seed, "With --reorder or --count-events: choose the order; one seed repeats exactly")
      ->check(CLI::NonNegativeNumber)
      ->each([&command = run](const std::string& /*seed*/) {
        if (command.count("--reorder") + command.count("--count-events") == 0)
          throw CLI::ValidationError("it needs --reorder or --count-events");
      });
}

void add_check_command(Commands& commands) {
  auto [check, options] = commands.add<CheckArguments>(
      "check", usage_of("check", "Run it and name its synchronisation bugs"), check_and_print);
  add_job_options(check, options.run);
  check.add_option("--seed", options.run.seed, "Choose the schedule; one seed repeats exactly")
      ->check(CLI::NonNegativeNumber);
  check.add_option("--schedules", options.schedules, "Run this many times, with seeds from --seed up")
      ->check(CLI::Range(1, kMostSchedules));
  check.add_option("--json", options.json, "Also write the findings to this file");
  check.add_option("--sarif", options.sarif, "Also write them as SARIF, for editors and code review");
  check.add_option("--junit", options.junit, "Also write them as JUnit XML");
  CLI::Option* fix = check.add_option(
      "--fix", options.patch, "Write a checked patch with the missing flags, barriers, fences and dcci to this file");
  check
      .add_option("--build", options.build_command,
                  "For --fix: the shell command that builds the program in a copy of this folder")
      ->needs(fix);
  check.add_flag("--werror", options.takes_warnings_as_errors, "Make every warning an error");
  check
      .add_option("--suppress,--suppressions", options.suppressions,
                  "Accept the findings that this file lists, as KIND FILE[:LINE]")
      ->allow_extra_args(false);
}

}  // namespace

void add_job_commands(Commands& commands) {
  add_run_command(commands);
  add_check_command(commands);
}

}  // namespace tilepod::cli
