#include "jobs/run.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <cstring>
#include <regex>

#include "chip/chip.hpp"
#include "events/counter.hpp"
#include "jobs/launcher.hpp"
#include "jobs/rank_keeper.hpp"
#include "jobs/supervisor.hpp"
#include "toolchain/mpi_installation.hpp"
#include "toolchain/process.hpp"
#include "toolchain/source_cache.hpp"

namespace tilepod::jobs {
namespace {

using toolchain::Arguments;
using toolchain::Installation;
using toolchain::MpiFlavour;
using toolchain::UsageError;

void set_default(const char* variable, const std::string& value) { setenv(variable, value.c_str(), 0); }

void add_to_list(const char* variable, const std::string& folder) {
  const std::string list = toolchain::variable(variable);
  if (fmt::format(":{}:", list).find(fmt::format(":{}:", folder)) != std::string::npos) return;
  setenv(variable, (list.empty() ? folder : list + ":" + folder).c_str(), 1);
}

/// Lets Python find torch_npu and `bisheng`. Every command gets this, since a script may start Python.
void offer_to_python(const Installation& installation) {
  add_to_list("PYTHONPATH", installation.python_folder());
  add_to_list("PATH", installation.toolkit_folder() / "bin");
  for (const char* name : {"ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME", "SHMEM_HOME_PATH"})
    set_default(name, installation.toolkit_folder());
}

std::filesystem::path program_for(const Installation& installation, const std::string& name, const Arguments& flags) {
  if (toolchain::is_source_file(name)) return toolchain::build_cached(installation, name, flags);
  if (const auto program = toolchain::find_program(name)) return *program;
  if (const auto program = toolchain::find_program("./" + name)) return *program;
  if (name.starts_with('-')) throw UsageError(fmt::format("unknown option '{}'; see --help", name));
  const bool exists = std::filesystem::exists(name);
  throw UsageError(fmt::format("cannot run '{}': {}", name,
                               exists ? "it is neither executable nor a source file" : "there is no such file"));
}

/// As both launchers take it. Hosts without a count share the ranks evenly.
std::string host_list(const RunOptions& options) {
  static const std::regex kHost(R"([\w.][\w.@-]{0,254}(:[1-9]\d{0,2})?)");
  if (options.ranks == 0) throw UsageError("--hosts needs -n");
  if (options.debugging.rank || options.counts_events || options.reorders)
    throw UsageError("--gdb, --reorder and --count-events need all ranks on this host, and no --hosts");
  const auto count = static_cast<int>(options.hosts.size());
  Arguments entries;
  for (int index = 0; index < count; ++index) {
    const std::string& host = options.hosts[index];
    if (!std::regex_match(host, kHost))
      throw UsageError(fmt::format("--hosts has '{}', but takes NAME or NAME:RANKS, with commas between", host));
    const int share = options.ranks / count + (index < options.ranks % count ? 1 : 0);
    if (host.find(':') != std::string::npos) {
      entries.push_back(host);
    } else if (share > 0) {
      entries.push_back(fmt::format("{}:{}", host, share));
    }
  }
  return fmt::format("{}", fmt::join(entries, ","));
}

/// MPICH's launcher passes the whole environment on, and Open MPI's only what it is told to.
void export_settings(Arguments& launcher) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    if (toolchain::starts_with_one_of(name, {"TILEPOD_", "HCCL_", "SHMEM_", "UCX_", "MPI_LIB_PATH"}))
      toolchain::append(launcher, {"-x", name});
  }
}

Arguments on_ranks(const Installation& installation, MpiFlavour flavour, const RunOptions& options,
                   const Arguments& command) {
  if (flavour == MpiFlavour::Mpich && options.hosts.empty())
    return toolchain::joined({installation.program(), kLaunchCommand, "-n", std::to_string(options.ranks)}, command);
  Arguments launcher = flavour == MpiFlavour::OpenMpi ? open_mpi_launcher(installation, !options.hosts.empty())
                                                      : Arguments{toolchain::mpi_launcher(flavour)};
  if (!options.hosts.empty()) {
    if (flavour == MpiFlavour::OpenMpi) export_settings(launcher);
    toolchain::append(launcher, {"-host", host_list(options)});
  }
  toolchain::append(launcher, {"-n", std::to_string(options.ranks), installation.program()});
  return toolchain::joined(std::move(launcher), keeper_arguments(command));
}

}  // namespace

Arguments chip_flags(const RunOptions& options) {
  if (!options.chip.empty()) {
    // The program may change its folder before it reads a chip file.
    const bool is_file = std::filesystem::is_regular_file(options.chip) && !chip::is_shipped(options.chip);
    setenv(fabric::kChipVariable, is_file ? std::filesystem::absolute(options.chip).c_str() : options.chip.c_str(), 1);
  }
  const char* name = std::getenv(fabric::kChipVariable);
  const bool is_a5 = name != nullptr && *name != '\0' && chip::chip_named(name).is_a5;
  return is_a5 ? Arguments{"--npu-arch=dav-3510"} : Arguments{};
}

Arguments program_and_arguments(Arguments command) {
  if (!command.empty() && command.front() == "--") command.erase(command.begin());
  if (command.empty()) throw UsageError("a program is needed: [OPTIONS] PROGRAM [ARGS]");
  return command;
}

JobCommand job_command(const Installation& installation, const RunOptions& options) {
  Arguments command = program_and_arguments(options.command);
  options.debugging.check(options.ranks);
  if (!options.build_flags.empty() && !toolchain::is_source_file(command.front())) {
    throw UsageError(fmt::format("{} is for building a source file, but the program is '{}'",
                                 options.build_flags.front(), command.front()));
  }
  const Arguments flags = toolchain::joined(chip_flags(options), options.debugging.build_flags());
  command.front() = program_for(installation, command.front(), toolchain::joined(flags, options.build_flags));
  const MpiFlavour flavour = toolchain::mpi_flavour_of(command.front());
  set_default("MPI_LIB_PATH", toolchain::usual_mpi_library(flavour));
  set_default("OMPI_MCA_odls_base_sigkill_timeout", "0");  // or Open MPI takes seconds to end its ranks
  offer_to_python(installation);
  if (options.poisons) setenv(fabric::kPoisonVariable, "1", 1);
  if (!options.hosts.empty()) {
    if (options.timeout_seconds > 0)
      setenv(fabric::kTimeoutVariable, std::to_string(options.timeout_seconds).c_str(), 1);
    return {.words = on_ranks(installation, flavour, options, command),
            .kept_ranks = 0,
            .cleans_up = true,
            .spans_hosts = true};
  }
  if (options.ranks > 0) command = on_ranks(installation, flavour, options, command);
  const bool launcher_owns_files = options.ranks == 0 || flavour == MpiFlavour::OpenMpi;
  return {command, options.ranks, launcher_owns_files, false, options.debugging};
}

Arguments inputs_of(const RunOptions& options) {
  return toolchain::joined(options.command, {options.chip, options.system, toolchain::variable(fabric::kChipVariable)});
}

void prepare_or_conclude(const std::function<void()>& prepare, const std::function<void(report::Status)>& conclude) {
  using toolchain::DeferredSignals;
  const DeferredSignals signals;
  try {
    prepare();
    DeferredSignals::throw_if_pending();
  } catch (const std::exception&) {
    conclude(DeferredSignals::is_pending() ? report::Status::Interrupted : report::Status::NotBuilt);
    throw;
  }
}

report::Status ending_of(const fabric::Job& job, int exit_status) {
  if (job->has_timed_out) return report::Status::Timeout;
  return exit_status == fabric::kClean ? report::Status::Clean : report::Status::Failed;
}

int run_program(const Installation& installation, const RunOptions& options,
                const std::function<void(const report::RunReport&)>& conclude) {
  using report::Status;
  JobCommand command{};
  prepare_or_conclude([&] { command = job_command(installation, options); },
                      [&](Status ending) {
                        conclude({ending, fabric::kBadUsage});
                      });
  fabric::Job job;
  job->timeout_seconds = options.timeout_seconds;
  events::Counter counter;
  std::optional<events::Observer> observer;
  job->is_reordered = options.reorders;
  job->reorder_seed = options.seed;
  if (options.counts_events || options.reorders) observer.emplace(job, counter, options.seed);
  const auto conclude_with = [&](Status ending, int status) {
    const std::chrono::duration<double> spent = fabric::Clock::now() - job->started;
    conclude({ending, status, spent.count(), job->stop_message.str()});
  };
  command.before_dying = [&] { conclude_with(Status::Interrupted, 0); };
  const int status = supervise(job, command, observer ? &*observer : nullptr);
  if (options.counts_events) fmt::print(stderr, "{}", counter.summary());
  const Status ending = ending_of(job, status);
  conclude_with(ending == Status::Failed && status == fabric::kFoundError ? Status::Findings : ending, status);
  return status;
}

}  // namespace tilepod::jobs
