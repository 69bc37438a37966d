#include "cli/sweep_command.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "cli/process_tree.hpp"
#include "cli/report_file.hpp"
#include "cli/run_command.hpp"
#include "cli/terminal.hpp"
#include "testkit/sweep.hpp"
#include "toolchain/environment.hpp"
#include "toolchain/files.hpp"
#include "toolchain/mpi_installation.hpp"
#include "toolchain/process.hpp"
#include "toolchain/usage_error.hpp"
#include "toolchain/word_splitting.hpp"

namespace tilepod::cli {
namespace {

using testkit::Point;
using testkit::PointResult;
using testkit::Words;
using toolchain::DeferredSignals;

constexpr const char* kRunStartVariable = "TILEPOD_RUN_START";

struct SweepOptions {
  std::vector<int> ranks{1, 2, 8};
  std::vector<int> blocks{1, 24};
  Words settings;
  int repeats = 3;
  int seed = 0;
  std::string before;
  std::string after;
  std::string chip;
  double timeout_seconds = 600;
  bool skips_checker = false;
  std::string junit;
  const CLI::App* command = nullptr;
};

/// A file without a name, so that not even a killed sweep leaves it behind. It lasts as long as the process.
std::filesystem::path new_memory_file() {
  return fmt::format("/proc/self/fd/{}", memfd_create("tilepod-sweep", MFD_CLOEXEC));
}

class SweepRun {
 public:
  SweepRun(const toolchain::Installation& installation, const SweepOptions& options)
      : installation_(installation),
        options_(options),
        command_(options.command->remaining()),
        junit_("--junit", options.junit, ReportKind::Junit, inputs_of({.chip = options.chip, .command = all_words()})) {
    if (!command_.empty() && command_.front() == "--") command_.erase(command_.begin());
    if (command_.empty()) throw toolchain::UsageError("a program is needed: [OPTIONS] PROGRAM [ARGS]");
    const Words all = all_words();
    const bool has_blocks = testkit::mentions(all, "blocks") || options.command->count("--blocks") > 0;
    rungs_ = testkit::ladder(options.ranks, has_blocks ? options.blocks : std::vector{0});
    points_ = testkit::points_of(rungs_, options.settings);
    points_.front().substituted(all, 0);
    auto names = points_.front().values;
    if (has_blocks) names.emplace_back("blocks", "");
    for (const auto& [name, value] : names) {
      if (!testkit::mentions(all, name))
        throw toolchain::UsageError(fmt::format("{0} has values, but the command has no {{{0}}}", name));
    }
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
      junit_.write(junit_of(results_));
      show_progress("");
      fmt::print(stderr, "tilepod sweep: {} at point {} of {}\n", name_of(status), results_.size(), points_.size());
      throw;
    }
    return conclude();
  }

 private:
  Words all_words() const { return toolchain::joined(toolchain::joined(before_, command_), after_); }

  void run_points() {
    std::size_t label_width = 0;
    for (const Point& point : points_) label_width = std::max(label_width, point.values_text().size());
    steps_of(points_.front(), 0);  // a program that does not build is no failing point
    std::string line(label_width, ' ');
    const auto add_cell = [&line](const testkit::Rung& rung, const std::string& text) {
      line += fmt::format("  {:<{}}", text, std::max<std::size_t>(rung.text().size(), 15));
    };
    for (const testkit::Rung& rung : rungs_) add_cell(rung, rung.text());
    print_line(line);
    for (const Point& point : points_) {
      if (results_.size() % rungs_.size() == 0) line = fmt::format("{:<{}}", point.values_text(), label_width);
      const PointResult& result = results_.emplace_back(run_point(point));
      add_cell(point.rung, result.status == 0 ? "ok" : result.cause);
      if (results_.size() % rungs_.size() == 0) print_line(line);
    }
  }

  static void print_line(const std::string& line) {
    show_progress("");
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
    std::fflush(stdout);
  }

  /// A program that links MPI needs a launcher. Any other that is told its ranks starts them itself.
  Words main_step(const Point& point, int seed) const {
    const Words command = point.substituted(command_, seed);
    const std::string program = job_command(installation_, {.chip = options_.chip, .command = command}).words.front();
    Words words{"tilepod", options_.skips_checker ? "run" : "check"};
    if (toolchain::linked_mpi(program) || !testkit::mentions(command_, "ranks"))
      toolchain::append(words, {"-n", std::to_string(point.rung.ranks)});
    if (!options_.skips_checker) toolchain::append(words, {"--seed", std::to_string(seed)});
    if (!options_.chip.empty()) toolchain::append(words, {"--chip", options_.chip});
    toolchain::append(words, {"--timeout", fmt::format("{}", options_.timeout_seconds)});
    return toolchain::joined(words, command);
  }

  std::array<Words, 3> steps_of(const Point& point, int seed) const {
    return {point.substituted(before_, seed), main_step(point, seed), point.substituted(after_, seed)};
  }

  int run_step(Words words, bool is_checked) {
    if (words.front() == "tilepod") words.front() = installation_.program();
    if (is_checked) words.insert(words.begin() + 2, {"--json", "-"});
    toolchain::write_file(log_, "");
    const int status = run_guarded(words, {is_checked ? findings_ : log_, log_});
    DeferredSignals::throw_if_pending();
    return status;
  }

  /// The status and the cause with which the program's own step has failed.
  std::pair<int, std::string> failure_of_program(int status) const {
    const auto report = nlohmann::json::parse(toolchain::read_file(findings_), nullptr, false);
    if (report.contains("status") && report["status"] == name_of(report::Status::NothingChecked))
      return {fabric::kBadUsage, report["status"]};
    if (status != fabric::kFoundError) return {fabric::kProgramFailed, fmt::format("FAIL status {}", status)};
    for (const auto& finding : report.is_object() ? report["findings"] : nlohmann::json()) {
      if (finding["severity"] == "error") return {status, "FAIL " + finding["kind"].get<std::string>()};
    }
    const bool has_timed_out = toolchain::read_file(log_).find("tilepod: timeout") != std::string::npos;
    return {status, has_timed_out ? "FAIL timeout" : "FAIL error"};
  }

  void run_once(PointResult& result, int seed) {
    constexpr std::size_t kMostOutputBytes = 16 << 10;
    const std::array<Words, 3> steps = steps_of(result.point, seed);
    toolchain::write_file(findings_, "");
    // The clock that stamps files runs behind the precise one.
    setenv(kRunStartVariable, std::to_string(last_write_time(findings_).time_since_epoch().count()).c_str(), 1);
    result.command.clear();
    for (const Words& step : steps) {
      if (step.empty() || result.has_failed()) continue;
      const bool is_program = &step == &steps[1];
      const int status = run_step(step, is_program && !options_.skips_checker);
      result.command += (result.command.empty() ? "" : " && ") + toolchain::shell_command(step);
      if (status == 0) continue;
      std::tie(result.status, result.cause) =
          is_program ? failure_of_program(status)
                     : std::pair<int, std::string>(fabric::kProgramFailed, fmt::format("FAIL status {}", status));
      result.output = toolchain::read_file(log_);
      result.output.erase(0, result.output.size() - std::min(result.output.size(), kMostOutputBytes));
    }
  }

  PointResult run_point(const Point& point) {
    const auto start = std::chrono::steady_clock::now();
    PointResult result{point};
    for (int repeat = 0; repeat < options_.repeats && result.status == 0; ++repeat) {
      show_progress(
          fmt::format("point {} of {}, run {}: {}", results_.size() + 1, points_.size(), repeat + 1, point.text()));
      run_once(result, options_.seed + repeat);
    }
    result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return result;
  }

  int conclude() const {
    junit_.write(junit_of(results_));
    fmt::print("\n{} of {} points passed\n", std::ranges::count(results_, 0, &PointResult::status), results_.size());
    if (const PointResult* failure = smallest_failure(results_)) {
      fmt::print("The smallest that fails is {}:\n\n{}\nTo repeat it:\n  {}\n", failure->point.text(), failure->output,
                 failure->command);
    }
    return std::ranges::max(results_, {}, &PointResult::severity).status;
  }

  const toolchain::Installation& installation_;
  const SweepOptions& options_;
  Words command_;
  Words before_ = toolchain::split_quoted(options_.before);
  Words after_ = toolchain::split_quoted(options_.after);
  std::vector<testkit::Rung> rungs_;
  std::vector<Point> points_;
  std::vector<PointResult> results_;
  ReportFile junit_;
  std::filesystem::path log_ = new_memory_file();
  std::filesystem::path findings_ = new_memory_file();
};

int run_sweep(const toolchain::Installation& installation, const SweepOptions& options) {
  return SweepRun(installation, options).run();
}

}  // namespace

std::optional<std::filesystem::file_time_type> start_of_swept_run() {
  const std::string ticks = toolchain::variable(kRunStartVariable);
  if (ticks.empty()) return std::nullopt;
  return std::filesystem::file_time_type(std::filesystem::file_time_type::duration(std::stoll(ticks)));
}

void add_sweep_command(Commands& commands) {
  auto [command, options] = commands.add<SweepOptions>(
      "sweep", "Check a program over ranks, blocks and named values: tilepod sweep [OPTIONS] PROGRAM [ARGS]",
      run_sweep);
  options.command = &command;
  command.prefix_command();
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
      ->check(CLI::Range(0.0, kLongestTimeoutSeconds));
  command.add_flag("--no-check", options.skips_checker, "Run without the checker");
  command.add_option("--junit", options.junit, "Also write JUnit XML to this file");
}

}  // namespace tilepod::cli
