#include "jobs/check.hpp"

#include <fmt/format.h>

#include "check/checker.hpp"
#include "jobs/terminal.hpp"
#include "report/source_lines.hpp"
#include "report/suppressions.hpp"

namespace tilepod::jobs {
namespace {

using report::Status;

/// Lets a program's tests ask for their errors.
class AskedChecker : public check::Checker {
 public:
  using Checker::Checker;
  std::string take_new_errors() override { return answer(); }

  std::function<std::string()> answer;
};

class CheckRun {
 public:
  CheckRun(const CheckOptions& options, const std::function<void(const report::CheckReport&)>& if_cut_short)
      : options_(options), if_cut_short_(if_cut_short) {}

  CheckResult run(const toolchain::Installation& installation) {
    const auto prepare = [&] {
      for (const std::string& file : options_.suppressions) suppressions_.read(file);
      command_ = job_command(installation, options_.run);
    };
    prepare_or_conclude(prepare, [this](Status ending) { if_cut_short_(report_of(ending)); });
    while (schedules_ < options_.schedules && exit_status_ != fabric::kBadUsage) {
      if (options_.schedules > 1) announce(fmt::format("schedule {} of {}", schedules_ + 1, options_.schedules));
      run_schedule(options_.run.seed + schedules_);
    }
    const bool has_checked_nothing = ending_ == Status::Clean && launches_ == 0;
    CheckResult result{report_of(has_checked_nothing ? Status::NothingChecked : ending_),
                       has_checked_nothing ? fabric::kBadUsage : exit_status_};
    if (result.report.has_errors()) result.exit_status = fabric::kFoundError;
    return result;
  }

 private:
  void run_schedule(std::uint64_t seed) {
    fabric::Job job;
    job->timeout_seconds = options_.run.timeout_seconds;
    job->is_checked = true;
    std::optional<events::Observer> observer;
    AskedChecker checker([&observer](std::uint64_t site) {
      const events::SiteTable::Place place = observer->sites().place_of(site);
      return report::line_of_call_in(place.binary, place.address);
    });
    observer.emplace(job, checker, seed);
    checker.answer = [&] { return tell_errors(keep(checker.take_findings(), seed)); };
    const auto collect = [&] {
      keep(checker.take_findings(), seed);
      launches_ += checker.launches();
      unhooked_kernels_.insert(checker.unhooked_kernels().begin(), checker.unhooked_kernels().end());
      ++schedules_;
    };
    command_.before_dying = [&] { collect(), if_cut_short_(report_of(Status::Interrupted)); };
    const int status = supervise(job, command_, &*observer);
    collect();
    if (status == fabric::kClean) leaks_ = checker.leaks().summary();
    ending_ = std::max(ending_, ending_of(job, status));
    // A stop for a fault that the checker has worded is judged with the other findings.
    const bool is_worded = status == fabric::kFoundError && checker.was_stopped();
    exit_status_ = std::max(exit_status_, is_worded ? fabric::kProgramFailed : status);
  }

  std::span<report::Finding> keep(std::vector<report::Finding> found, std::uint64_t seed) {
    const std::size_t first = findings_.size();
    for (report::Finding& finding : report::merged(std::move(found))) {
      finding.is_error = finding.is_error || options_.takes_warnings_as_errors;
      findings_.emplace_back(std::move(finding)).seeds = {seed};
    }
    return std::span(findings_).subspan(first);
  }

  std::string tell_errors(std::span<report::Finding> found) const {
    std::string text;
    for (report::Finding& finding : found) {
      finding.has_failed_test = finding.is_error && !suppressions_.accepts(finding);
      if (finding.has_failed_test) text += report::text_of(finding);
    }
    return text;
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
    if (!leaks_.empty()) result.notes.push_back(leaks_);
    return result;
  }

  const CheckOptions& options_;
  const std::function<void(const report::CheckReport&)>& if_cut_short_;
  report::Suppressions suppressions_;
  JobCommand command_{};
  std::vector<report::Finding> findings_;
  std::set<std::string> unhooked_kernels_;
  std::string leaks_;  // of the last schedule that has run to its end
  std::uint64_t launches_ = 0;
  int schedules_ = 0;
  Status ending_ = Status::Clean;
  int exit_status_ = fabric::kClean;
};

}  // namespace

CheckResult check_program(const toolchain::Installation& installation, const CheckOptions& options,
                          const std::function<void(const report::CheckReport&)>& if_cut_short) {
  return CheckRun(options, if_cut_short).run(installation);
}

}  // namespace tilepod::jobs
