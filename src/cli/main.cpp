// The `tilepod` command.
#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cli/atomic_benchmark.hpp"
#include "cli/bench_command.hpp"
#include "cli/golden_commands.hpp"
#include "cli/help_examples.hpp"
#include "cli/job_commands.hpp"
#include "cli/model_commands.hpp"
#include "cli/profile_command.hpp"
#include "cli/sweep_command.hpp"
#include "cli/tune_command.hpp"
#include "fabric/job.hpp"
#include "jobs/launcher.hpp"
#include "jobs/rank_keeper.hpp"
#include "jobs/terminal.hpp"
#include "toolchain/driver.hpp"
#include "toolchain/editor.hpp"
#include "toolchain/environment.hpp"
#include "toolchain/files.hpp"

namespace tilepod::cli {
namespace {

using toolchain::Installation;

/// `cc-on COMPILER ARGS`, which is how CMake calls a target's launcher.
int compile_as_launcher(const Installation& installation, const toolchain::Arguments& arguments) {
  if (!installation.owns(arguments[1])) setenv("TILEPOD_CXX", arguments[1].c_str(), 1);
  return toolchain::compile(installation,
                            toolchain::without_flags_for_clangd({arguments.begin() + 2, arguments.end()}));
}

int dispatch(const std::string& name, const toolchain::Arguments& arguments) {
  const Installation installation = Installation::of_this_program();
  if (name == "mpirun" || name == "mpiexec") return jobs::launch_ranks(installation, arguments);
  const std::string command = arguments.empty() ? "" : arguments.front();
  if (command == "cc") return toolchain::compile(installation, {arguments.begin() + 1, arguments.end()});
  if (command == "cc-on" && arguments.size() > 1) return compile_as_launcher(installation, arguments);
  if (command == jobs::kLaunchCommand)
    return jobs::launch_ranks(installation, {arguments.begin() + 1, arguments.end()});
  if (command == jobs::kKeepRankCommand) return jobs::keep_rank({arguments.begin() + 1, arguments.end()});

  CLI::App app("tilepod builds and runs PTO and PTO-COMM programs on a virtual Ascend pod", "tilepod");
  app.set_version_flag("--version", "tilepod " TILEPOD_VERSION);
  app.require_subcommand(0, 1);
  app.add_subcommand("cc", "Compile and link as bisheng does, with its flags");
  CLI::App& env = *app.add_subcommand("env", "Print shell exports with which a CMake project builds unchanged");
  std::string pto_headers;
  env.add_option("--pto-headers", pto_headers, "Build with the PTO headers in this include folder, for the 910");
  CLI::App& clangd =
      *app.add_subcommand("clangd", "Print a .clangd: tilepod clangd [-I, -D, --npu-arch and cc's other flags] [FILES]")
           ->prefix_command();
  const CLI::App& skill = *app.add_subcommand("skill", "Print the instructions for coding agents");
  Commands commands(app, installation);
  add_job_commands(commands);
  add_profile_command(commands);
  BenchOptions bench_options;
  const CLI::App& bench = add_bench_command(app, bench_options);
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

  if (env.parsed()) fmt::print("{}", toolchain::shell_exports(installation, pto_headers));
  if (clangd.parsed())
    fmt::print("{}", toolchain::clangd_configuration(installation, {arguments.begin() + 1, arguments.end()}));
  if (skill.parsed()) fmt::print("{}", toolchain::read_file(installation.data_folder() / "skills/tilepod/SKILL.md"));
  if (env.parsed() || clangd.parsed() || skill.parsed()) return fabric::kClean;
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
    tilepod::jobs::show_progress("");
    std::fprintf(stderr, "tilepod: %s\n", error.what());
    return tilepod::fabric::kBadUsage;
  }
}
