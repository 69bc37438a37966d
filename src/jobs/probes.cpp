#include "jobs/probes.hpp"

#include <fmt/format.h>

#include "jobs/profile.hpp"
#include "toolchain/source_cache.hpp"
#include "toolchain/usage_error.hpp"
#include "toolchain/word_splitting.hpp"

namespace tilepod::jobs {

namespace {

/// For as long as it lasts. An empty path leaves it as it is.
class WorkingFolder {
 public:
  explicit WorkingFolder(const std::filesystem::path& folder) { current_path(before_ / folder); }
  ~WorkingFolder() {
    std::error_code ignored;
    current_path(before_, ignored);
  }
  WorkingFolder(const WorkingFolder&) = delete;
  WorkingFolder& operator=(const WorkingFolder&) = delete;

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
};

}  // namespace

std::filesystem::path build_shipped(const toolchain::Installation& installation, const std::filesystem::path& source,
                                    const toolchain::Arguments& flags, const RunOptions& run) {
  const toolchain::Arguments all_flags = toolchain::joined(chip_flags(run), flags);
  const WorkingFolder folder(installation.data_folder());  // the cache tells working folders apart
  return toolchain::build_cached(installation, source, all_flags);
}

RunOptions options_for(const toolchain::Installation& installation, const calibration::Probe& probe) {
  RunOptions run{.ranks = probe.ranks, .chip = probe.chip, .system = probe.system};
  run.command = toolchain::split_quoted(probe.command);
  if (!probe.source.empty()) run.command = {build_shipped(installation, "probes/" + probe.source, probe.flags, run)};
  for (const std::int64_t argument : probe.arguments) run.command.push_back(std::to_string(argument));
  return run;
}

std::vector<calibration::Recording> record(const toolchain::Installation& installation, const calibration::Probe& probe,
                                           const std::vector<calibration::Stopwatch>& stopwatches) {
  RunOptions run = options_for(installation, probe);
  run.skips_data = !probe.needs_data;
  const std::string name = probe.source.empty()
                               ? probe.command
                               : fmt::format("the probe {} {}", probe.source, fmt::join(probe.arguments, " "));
  if (!probe.folder.empty() && !is_directory(probe.folder))
    throw toolchain::UsageError(fmt::format("{} is to run in {}, which is no folder", name, probe.folder.string()));
  const chip::Chip chip = probe.measured_chip();
  timing::Target target = chosen_target(run);
  target.chip = &chip;
  calibration::Recorder recorder(stopwatches);
  timing::PodModel model(target, [&recorder](const auto& launch) { recorder.take(launch); });
  if (!chip::is_shipped(run.chip)) run.chip = std::filesystem::absolute(run.chip);
  const WorkingFolder folder(probe.folder);
  JobCommand command = job_command(installation, run);
  // What a user's program prints would drown the comparison.
  if (probe.source.empty())
    command.words = toolchain::joined({"sh", "-c", R"(exec "$@" >/dev/null)", "sh"}, command.words);
  TimedJob job(model, target, run);
  const int status = job.run(command);
  // Without data, a program's own check of its results fails.
  if (status != 0 && (status != fabric::kProgramFailed || !run.skips_data || !probe.source.empty()))
    throw toolchain::UsageError(name + " has failed");
  return recorder.finish(name, chip, model.names().catalogue());
}

}  // namespace tilepod::jobs
