#include "cli/profile_command.hpp"

#include "cli/terminal.hpp"
#include "report/source_lines.hpp"
#include "timing/profiler.hpp"
#include "toolchain/files.hpp"

namespace tilepod::cli {

const chip::Chip* chosen_chip(const RunOptions& options) {
  const char* name = options.chip.empty() ? std::getenv(fabric::kChipVariable) : options.chip.c_str();
  return name != nullptr && *name != '\0' ? &chip::chip_named(name) : nullptr;
}

TimedJob::TimedJob(timing::PodModel& model, const RunOptions& options) : observer_(job_, model, 0, &model) {
  job_->timeout_seconds = options.timeout_seconds;
  job_->skips_data = options.skips_data;
  setenv(fabric::kTimedVariable, "1", 1);
}

int predict_program(const toolchain::Installation& installation, const RunOptions& options) {
  const JobCommand command = job_command(installation, options);
  timing::PodModel model(chosen_chip(options), [](const auto& /*launch*/) {});
  return TimedJob(model, options).run(command);
}

int profile_program(const toolchain::Installation& installation, const ProfileOptions& options) {
  for (const std::string& file : {options.json, options.html, options.trace}) {
    if (!file.empty()) toolchain::check_writable(file);
  }
  JobCommand command = job_command(installation, options.run);
  timing::Profiler profiler(chosen_chip(options.run), !options.trace.empty());
  TimedJob job(profiler.model(), options.run);
  const auto conclude = [&] {
    const report::Profile profile = profiler.conclude([&job](std::uint64_t site) {
      const events::SiteTable::Place place = job.sites().place_of(site);
      return report::line_of_call_in(place.binary, place.address);
    });
    print_report(profile.text());
    if (!options.json.empty()) toolchain::write_file(options.json, profile.json());
    if (!options.html.empty()) toolchain::write_file(options.html, profile.html());
    if (!options.trace.empty()) toolchain::write_file(options.trace, profile.trace());
  };
  command.before_dying = conclude;
  const int status = job.run(command);
  conclude();
  return status;
}

}  // namespace tilepod::cli
