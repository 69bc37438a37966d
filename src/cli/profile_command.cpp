#include "cli/profile_command.hpp"

#include <fmt/core.h>

#include "cli/job_options.hpp"
#include "cli/report_file.hpp"
#include "jobs/profile.hpp"
#include "jobs/terminal.hpp"
#include "report/profile_json.hpp"
#include "report/profile_page.hpp"

namespace tilepod::cli {
namespace {

struct ProfileArguments {
  jobs::RunOptions run;
  std::string json;
  std::string html;
  std::string trace;
  std::string baseline;
  std::optional<double> most_slowdown;  // in percent
};

class ProfileOutput {
 public:
  ProfileOutput(const toolchain::Installation& installation, const ProfileArguments& options)
      : installation_(installation),
        most_slowdown_(options.most_slowdown),
        inputs_(toolchain::joined(jobs::inputs_of(options.run), {options.baseline})),
        json_("--json", options.json, ReportKind::Profile, inputs_),
        page_("--html", options.html, ReportKind::Page, inputs_),
        trace_("--trace", options.trace, ReportKind::Trace, inputs_) {
    json_.refuse_same_as(page_);
    json_.refuse_same_as(trace_);
    page_.refuse_same_as(trace_);
    if (!options.baseline.empty()) baseline_ = report::read_profile(options.baseline);
  }

  timing::Profiler::Wanted wanted() const { return {trace_.is_wanted(), page_.is_wanted()}; }

  /// Returns whether it is slower than is allowed.
  bool show(const report::Profile& profile) const {
    std::optional<report::ProfileChanges> changes;
    if (baseline_ && !profile.kernels.empty()) changes.emplace(*baseline_, profile);
    const std::string slowdown = changes && most_slowdown_ ? changes->slowdown_over(*most_slowdown_) : "";
    if (const bool has_run = !profile.chip.empty(); has_run) {
      jobs::print_report(profile.text() + (changes ? changes->text() : "") +
                         (slowdown.empty() ? "" : fmt::format("tilepod profile: error: {}\n", slowdown)));
    }
    if (json_.is_wanted()) {
      report::Json json = report::json_of(profile);
      if (changes) (json["baseline"] = changes->json())["too_slow"] = !slowdown.empty();
      json_.write(report::text_of_json(json));
    }
    if (page_.is_wanted())
      page_.write(report::page_of(profile, changes ? &*changes : nullptr, installation_.data_folder() / "page"));
    if (trace_.is_wanted()) trace_.write(profile.trace());
    return !slowdown.empty();
  }

 private:
  const toolchain::Installation& installation_;
  std::optional<double> most_slowdown_;
  toolchain::Arguments inputs_;
  ReportFile json_;
  ReportFile page_;
  ReportFile trace_;
  std::optional<report::Profile> baseline_;
};

int profile_and_print(const toolchain::Installation& installation, const ProfileArguments& options) {
  const ProfileOutput output(installation, options);
  const jobs::ProfileResult result = jobs::profile_program(
      installation, options.run, output.wanted(), [&output](const report::Profile& profile) { output.show(profile); });
  return output.show(result.profile) ? fabric::kFoundError : result.exit_status;
}

std::string as_percentage(std::string& text) {
  if (text.ends_with('%')) text.pop_back();
  double percent = 0;
  const bool is_fine = CLI::detail::lexical_cast(text, percent) && percent >= 0 && std::isfinite(percent);
  return is_fine ? "" : fmt::format("it is '{}', but must be a percentage from 0 up, such as 5 or 2.5%", text);
}

}  // namespace

void add_profile_command(Commands& commands) {
  auto [profile, options] = commands.add<ProfileArguments>(
      "profile", usage_of("profile", "Predict its time on the chip, and say what to change"), profile_and_print);
  add_job_options(profile, options.run);
  add_system_option(profile, options.run.system);
  profile.add_flag("--no-data", options.run.skips_data,
                   "Skip the arithmetic, for kernels whose control flow does not depend on it");
  profile.add_option("--json", options.json, "Also write the report to this file");
  profile.add_option("--html", options.html,
                     "Write a page to explore: a timeline, the source, the links and a roofline");
  profile.add_option("--trace", options.trace, "Write a trace for Perfetto");
  CLI::Option* baseline =
      profile.add_option("--baseline", options.baseline, "Show what has changed since this report of --json")
          ->check(CLI::Validator([](const std::string& path) { return path.empty() ? "it needs a file" : ""; }, ""));
  profile.add_option("--max-slowdown", options.most_slowdown, "Exit with 3 if it is slower by over this percentage")
      ->transform(CLI::Validator(as_percentage, "PERCENT"))
      ->needs(baseline);
}

}  // namespace tilepod::cli
