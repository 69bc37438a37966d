#include "jobs/profile.hpp"

#include "report/source_lines.hpp"
#include "timing/profiler.hpp"

namespace tilepod::jobs {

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

ProfileResult profile_program(const toolchain::Installation& installation, const RunOptions& options,
                              bool keeps_all_timelines,
                              const std::function<void(const report::Profile&)>& if_cut_short) {
  using report::Status;
  JobCommand command{};
  prepare_or_conclude([&] { command = job_command(installation, options); },
                      [&](Status status) {
                        report::Profile empty;
                        empty.status = status;
                        if_cut_short(empty);
                      });
  timing::Profiler profiler(chosen_chip(options), keeps_all_timelines);
  TimedJob job(profiler.model(), options);
  const auto conclude = [&](Status ending) {
    report::Profile profile = profiler.conclude([&job](std::uint64_t site) {
      const events::SiteTable::Place place = job.sites().place_of(site);
      return report::line_of_call_in(place.binary, place.address);
    });
    profile.status = ending == Status::Clean && profile.kernels.empty() ? Status::NothingChecked : ending;
    profile.has_data = !options.skips_data;
    if (!profile.has_data) {
      profile.notes.emplace_back(
          "--no-data skipped the arithmetic, so the program's results are wrong, and its own checks may fail");
    }
    return profile;
  };
  command.before_dying = [&] { if_cut_short(conclude(Status::Interrupted)); };
  const int status = job.run(command);
  const Status ending = job.ending(status);
  const bool has_found_error = ending == Status::Failed && status == fabric::kFoundError;
  ProfileResult result{conclude(has_found_error ? Status::Findings : ending), status};
  if (result.profile.status == Status::NothingChecked) result.exit_status = fabric::kBadUsage;
  return result;
}

}  // namespace tilepod::jobs
