#include "cli/check_command.hpp"

#include <fmt/format.h>

#include "check/checker.hpp"
#include "cli/report_file.hpp"
#include "cli/terminal.hpp"
#include "report/check_report.hpp"
#include "report/source_lines.hpp"
#include "report/suppressions.hpp"

namespace tilepod::cli {
namespace {

using report::Status;

class CheckRun {
 public:
  explicit CheckRun(const CheckOptions& options)
      : options_(options),
        json_("--json", options.json, ReportKind::Check,
              toolchain::joined(inputs_of(options.run), options.suppressions)) {}

  int run(const toolchain::Installation& installation) {
    const auto prepare = [&] {
      for (const std::string& file : options_.suppressions) suppressions_.read(file);
      command_ = job_command(installation, options_.run);
    };
    prepare_or_conclude(prepare, [this](Status ending) {
      const report::CheckReport result = report_of(ending);
      if (ending == Status::Interrupted) print_report(result.text());
      json_.write(result.json());
    });
    while (schedules_ < options_.schedules && exit_status_ != fabric::kBadUsage) {
      if (options_.schedules > 1) announce(fmt::format("schedule {} of {}", schedules_ + 1, options_.schedules));
      run_schedule(options_.run.seed + schedules_);
    }
    return conclude(ending_ == Status::Clean && launches_ == 0 ? Status::NothingChecked : ending_);
  }

 private:
  void run_schedule(std::uint64_t seed) {
    fabric::Job job;
    job->timeout_seconds = options_.run.timeout_seconds;
    job->is_checked = true;
    std::optional<events::Observer> observer;
    check::Checker checker([&observer](std::uint64_t site) {
      const events::SiteTable::Place place = observer->sites().place_of(site);
      return report::line_of_call_in(place.binary, place.address);
    });
    observer.emplace(job, checker, seed);
    const auto collect = [&] {
      for (report::Finding& finding : checker.findings()) findings_.emplace_back(std::move(finding)).seeds = {seed};
      launches_ += checker.launches();
      unhooked_kernels_.insert(checker.unhooked_kernels().begin(), checker.unhooked_kernels().end());
      ++schedules_;
    };
    command_.before_dying = [&] { collect(), conclude(Status::Interrupted); };
    const int status = supervise(job, command_, &*observer);
    collect();
    ending_ = std::max(ending_, ending_of(job, status));
    // A stop for a fault that the checker has worded is judged with the other findings.
    const bool is_worded = status == fabric::kFoundError && checker.was_stopped();
    exit_status_ = std::max(exit_status_, is_worded ? fabric::kProgramFailed : status);
  }

  report::CheckReport report_of(Status ending) const {
    report::CheckReport result{report::merged(findings_), 0,         options_.run.seed,
                               std::max(schedules_, 1),   launches_, ending};
    result.suppressed =
        std::erase_if(result.findings, [this](const auto& finding) { return suppressions_.accepts(finding); });
    if (!unhooked_kernels_.empty()) {
      result.notes.push_back(fmt::format(
          "the plain loads and stores of {} were not seen; build without --no-hooks and -fsanitize to check them",
          fmt::join(unhooked_kernels_, ", ")));
    }
    return result;
  }

  int conclude(Status ending) const {
    const report::CheckReport result = report_of(ending);
    print_report(result.text());
    if (json_.is_wanted()) json_.write(result.json());
    if (result.has_errors()) return fabric::kFoundError;
    return ending == Status::NothingChecked ? fabric::kBadUsage : exit_status_;
  }

  const CheckOptions& options_;
  ReportFile json_;
  report::Suppressions suppressions_;
  JobCommand command_{};
  std::vector<report::Finding> findings_;
  std::set<std::string> unhooked_kernels_;
  std::uint64_t launches_ = 0;
  int schedules_ = 0;
  Status ending_ = Status::Clean;
  int exit_status_ = fabric::kClean;
};

}  // namespace

int check_program(const toolchain::Installation& installation, const CheckOptions& options) {
  return CheckRun(options).run(installation);
}

}  // namespace tilepod::cli
