#include "cli/check_command.hpp"

#include <fmt/core.h>

#include "check/checker.hpp"
#include "cli/terminal.hpp"
#include "report/check_report.hpp"
#include "report/source_lines.hpp"
#include "report/suppressions.hpp"
#include "toolchain/files.hpp"

namespace tilepod::cli {
namespace {

class CheckRun {
 public:
  explicit CheckRun(const CheckOptions& options) : options_(options) {
    for (const std::string& file : options.suppressions) suppressions_.read(file);
    if (!options.json.empty()) toolchain::check_writable(options.json);
  }

  int run_schedule(JobCommand command, std::uint64_t seed) {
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
      saw_kernels_ = saw_kernels_ || checker.saw_kernels();
      ++schedules_;
    };
    command.before_dying = [&] { collect(), conclude(fabric::kProgramFailed); };
    const int status = supervise(job, command, &*observer);
    collect();
    // A stop for a fault that the checker has worded is judged with the other findings.
    return status == fabric::kFoundError && checker.was_stopped() ? fabric::kProgramFailed : status;
  }

  int conclude(int program_status) {
    report::CheckReport result{report::merged(findings_), 0, options_.run.seed, schedules_, saw_kernels_};
    result.suppressed =
        std::erase_if(result.findings, [this](const auto& finding) { return suppressions_.accepts(finding); });
    print_report(result.text());
    if (!options_.json.empty()) toolchain::write_file(options_.json, result.json());
    return result.has_errors() ? fabric::kFoundError : program_status;
  }

 private:
  const CheckOptions& options_;
  report::Suppressions suppressions_;
  std::vector<report::Finding> findings_;
  int schedules_ = 0;
  bool saw_kernels_ = false;
};

}  // namespace

int check_program(const toolchain::Installation& installation, const CheckOptions& options) {
  CheckRun check(options);
  const JobCommand command = job_command(installation, options.run);
  int worst = fabric::kClean;
  for (int schedule = 0; schedule < options.schedules && worst != fabric::kBadUsage; ++schedule) {
    if (options.schedules > 1) announce(fmt::format("schedule {} of {}", schedule + 1, options.schedules));
    worst = std::max(worst, check.run_schedule(command, options.run.seed + schedule));
  }
  return check.conclude(worst);
}

}  // namespace tilepod::cli
