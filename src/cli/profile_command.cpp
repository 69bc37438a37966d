#include "cli/profile_command.hpp"

#include "cli/report_file.hpp"
#include "cli/terminal.hpp"
#include "report/source_lines.hpp"
#include "timing/profiler.hpp"

namespace tilepod::cli {
namespace {

using report::Status;

class ProfileFiles {
 public:
  explicit ProfileFiles(const ProfileOptions& options)
      : json_("--json", options.json, ReportKind::Profile, inputs_of(options.run)),
        page_("--html", options.html, ReportKind::Page, inputs_of(options.run)),
        trace_("--trace", options.trace, ReportKind::Trace, inputs_of(options.run)) {
    json_.refuse_same_as(page_);
    json_.refuse_same_as(trace_);
    page_.refuse_same_as(trace_);
  }

  void write(const report::Profile& profile) const {
    if (json_.is_wanted()) json_.write(profile.json());
    if (page_.is_wanted()) page_.write(profile.html());
    if (trace_.is_wanted()) trace_.write(profile.trace());
  }

 private:
  ReportFile json_;
  ReportFile page_;
  ReportFile trace_;
};

}  // namespace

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
  const ProfileFiles files(options);
  JobCommand command{};
  prepare_or_conclude([&] { command = job_command(installation, options.run); },
                      [&](Status status) {
                        report::Profile empty;
                        empty.status = status;
                        files.write(empty);
                      });
  timing::Profiler profiler(chosen_chip(options.run), !options.trace.empty());
  TimedJob job(profiler.model(), options.run);
  const auto conclude = [&](Status ending) {
    report::Profile profile = profiler.conclude([&job](std::uint64_t site) {
      const events::SiteTable::Place place = job.sites().place_of(site);
      return report::line_of_call_in(place.binary, place.address);
    });
    profile.status = ending == Status::Clean && profile.kernels.empty() ? Status::NothingChecked : ending;
    profile.has_data = !options.run.skips_data;
    if (!profile.has_data) {
      profile.notes.emplace_back(
          "--no-data skipped the arithmetic, so the program's results are wrong, and its own checks may fail");
    }
    print_report(profile.text());
    files.write(profile);
    return profile.status;
  };
  command.before_dying = [&] { conclude(Status::Interrupted); };
  const int status = job.run(command);
  const Status ending = job.ending(status);
  const bool has_found_error = ending == Status::Failed && status == fabric::kFoundError;
  return conclude(has_found_error ? Status::Findings : ending) == Status::NothingChecked ? fabric::kBadUsage : status;
}

}  // namespace tilepod::cli
