#include "cli/sweep_command.hpp"

#include <fmt/core.h>

#include "cli/job_options.hpp"
#include "cli/report_file.hpp"
#include "jobs/run.hpp"
#include "jobs/sweep.hpp"
#include "jobs/terminal.hpp"
#include "report/profile.hpp"
#include "toolchain/process.hpp"

namespace tilepod::cli {
namespace {

using testkit::Point;
using testkit::PointResult;
using toolchain::DeferredSignals;

struct SweepArguments : jobs::SweepOptions {
  std::string junit;
  std::string json;
};

/// Prints a line for each set of values, and a column for each rung.
class SweepTable {
 public:
  SweepTable(const toolchain::Installation& installation, const SweepArguments& options)
      : sweep_(installation, options),
        junit_("--junit", options.junit, ReportKind::SweepJunit, inputs_of(options)),
        json_("--json", options.json, ReportKind::Sweep, inputs_of(options)) {
    json_.refuse_same_as(junit_);
  }

  int run() {
    const DeferredSignals signals;
    try {
      run_points();
    } catch (const std::exception& error) {
      const auto status = DeferredSignals::is_pending() ? report::Status::Interrupted : report::Status::NotBuilt;
      results_.push_back({.point = points_[std::min(results_.size(), points_.size() - 1)],
                          .status = fabric::kBadUsage,
                          .cause = std::string(name_of(status)),
                          .output = error.what()});
      write_files();
      jobs::show_progress("");
      fmt::print(stderr, "tilepod sweep: {} at point {} of {}\n", name_of(status), results_.size(), points_.size());
      throw;
    }
    return conclude();
  }

 private:
  toolchain::Arguments inputs_of(const SweepArguments& options) const {
    return jobs::inputs_of({.chip = options.chip, .system = options.system, .command = sweep_.all_words()});
  }

  void write_files() const {
    junit_.write(junit_of(results_));
    json_.write(json_of(results_));
  }

  void run_points() {
    std::size_t label_width = 0;
    for (const Point& point : points_) label_width = std::max(label_width, point.values_text().size());
    sweep_.build();
    std::string line(label_width, ' ');
    const auto add_cell = [&line](const testkit::Rung& rung, const std::string& text) {
      line += fmt::format("  {:<{}}", text, std::max<std::size_t>(rung.text().size(), 15));
    };
    for (const testkit::Rung& rung : rungs_) add_cell(rung, rung.text());
    print_line(line);
    for (const Point& point : points_) {
      if (results_.size() % rungs_.size() == 0) line = fmt::format("{:<{}}", point.values_text(), label_width);
      const PointResult& result = results_.emplace_back(sweep_.run_point(results_.size()));
      add_cell(point.rung, result.status != 0 ? result.cause
                           : result.predicted ? report::time_text(1000 * *result.predicted)
                                              : "ok");
      if (results_.size() % rungs_.size() == 0) print_line(line);
    }
  }

  static void print_line(const std::string& line) {
    jobs::show_progress("");
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
    std::fflush(stdout);
  }

  int conclude() const {
    write_files();
    fmt::print("\n{} of {} points passed\n", std::ranges::count(results_, 0, &PointResult::status), results_.size());
    for (const auto& [ranks, best] : fastest_of(results_)) {
      fmt::print("The fastest is {}: a predicted {} from the first launch to the last end\n", best->point.text(),
                 report::time_text(1000 * best->predicted.value_or(0)));
    }
    if (const PointResult* failure = smallest_failure(results_)) {
      fmt::print("The smallest that fails is {}:\n\n{}\nTo repeat it:\n  {}\n", failure->point.text(), failure->output,
                 failure->command);
    }
    return std::ranges::max(results_, {}, &PointResult::severity).status;
  }

  jobs::Sweep sweep_;
  const std::vector<testkit::Rung>& rungs_ = sweep_.rungs();
  const std::vector<Point>& points_ = sweep_.points();
  std::vector<PointResult> results_;
  ReportFile junit_;
  ReportFile json_;
};

int run_sweep(const toolchain::Installation& installation, const SweepArguments& options) {
  return SweepTable(installation, options).run();
}

}  // namespace

void add_sweep_command(Commands& commands) {
  auto [command, options] = commands.add<SweepArguments>(
      "sweep", "Check or time a program over ranks, blocks and named values: tilepod sweep [OPTIONS] PROGRAM [ARGS]",
      run_sweep);
  command.final_callback([&app = command, &given = options] {
    given.command = program_of(app);
    given.has_own_blocks = app.count("--blocks") > 0;
  });
  accept_program(command);
  const auto add_counts = [&app = command](const char* flag, std::vector<int>& counts, const char* purpose, int most) {
    app.add_option(flag, counts, purpose)->delimiter(',')->allow_extra_args(false)->check(CLI::Range(1, most));
  };
  add_counts("-n,--ranks", options.ranks, "For {ranks} and -n; 1,2,8", fabric::kMaxMembers);
  add_counts("--blocks", options.blocks, "For {blocks}; 1,24", 65535);
  command.add_option("--set", options.settings, "NAME=VALUE,VALUE for {NAME}; may be given more than once")
      ->allow_extra_args(false);
  command.add_option("--repeat", options.repeats, "Runs of each point, each with the next seed; 3")
      ->check(CLI::Range(1, 10'000));
  command.add_option("--seed", options.seed, "The first seed of the checker, also for {seed}; 0")
      ->check(CLI::Range(0, 1'000'000'000));
  command.add_option("--before", options.before, "A command that comes before each run, such as tilepod golden");
  command.add_option("--after", options.after, "A command that must succeed after each run, such as tilepod compare");
  command.add_option("--chip", options.chip, "As for run");
  command.add_option("--timeout", options.timeout_seconds, "Seconds for each run; 600")
      ->check(CLI::Range(0.0, jobs::kLongestTimeoutSeconds));
  CLI::Option* unchecked = command.add_flag("--no-check", options.skips_checker, "Run without the checker");
  CLI::Option* predicted =
      command
          .add_flag("--predict", options.predicts,
                    "Profile each point once, with every pair of ranks and blocks, and name the fastest")
          ->excludes(unchecked);
  command.add_flag("--no-data", options.skips_data, "As for profile")->needs(predicted);
  add_system_option(command, options.system)->needs(predicted);
  add_build_options(command, options.build_flags);
  command.add_option("--json", options.json, "Also write each point's result to this file");
  command.add_option("--junit", options.junit, "Also write JUnit XML to this file");
}

}  // namespace tilepod::cli
