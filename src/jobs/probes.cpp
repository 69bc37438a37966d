#include "jobs/probes.hpp"

#include <fmt/format.h>

#include "jobs/profile.hpp"
#include "toolchain/source_cache.hpp"
#include "toolchain/usage_error.hpp"

namespace tilepod::jobs {

std::filesystem::path build_shipped(const toolchain::Installation& installation, const std::filesystem::path& source,
                                    const toolchain::Arguments& flags, const RunOptions& run) {
  const toolchain::Arguments all_flags = toolchain::joined(chip_flags(run), flags);
  // The cache tells working folders apart.
  const std::filesystem::path here = std::filesystem::current_path();
  std::filesystem::current_path(installation.data_folder());
  std::filesystem::path program = toolchain::build_cached(installation, source, all_flags);
  std::filesystem::current_path(here);
  return program;
}

RunOptions options_for(const toolchain::Installation& installation, const calibration::Probe& probe) {
  RunOptions run;
  run.chip = probe.chip;
  run.command = {build_shipped(installation, "probes/" + probe.source, probe.flags, run)};
  for (const std::int64_t argument : probe.arguments) run.command.push_back(std::to_string(argument));
  return run;
}

calibration::Recording record(const toolchain::Installation& installation, const calibration::Probe& probe) {
  RunOptions run = options_for(installation, probe);
  run.skips_data = true;
  const chip::Chip& chip = chip::chip_named(probe.chip);
  std::shared_ptr<timing::Launch> last;
  timing::PodModel model(&chip, [&last](const auto& launch) { last = launch; });
  if (TimedJob(model, run).run(job_command(installation, run)) != 0 || !last) {
    throw toolchain::UsageError(
        fmt::format("the probe {} {} has failed", probe.source, fmt::join(probe.arguments, " ")));
  }
  return {chip, model.names().catalogue(), last, probe.reads_clock};
}

}  // namespace tilepod::jobs
