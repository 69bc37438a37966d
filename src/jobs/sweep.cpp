#include "jobs/sweep.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "chip/system.hpp"
#include "jobs/process_tree.hpp"
#include "jobs/run.hpp"
#include "jobs/terminal.hpp"
#include "toolchain/environment.hpp"
#include "toolchain/files.hpp"
#include "toolchain/mpi_installation.hpp"
#include "toolchain/process.hpp"
#include "toolchain/usage_error.hpp"
#include "toolchain/word_splitting.hpp"

namespace tilepod::jobs {
namespace {

using testkit::Point;
using testkit::PointResult;
using testkit::Words;
using toolchain::DeferredSignals;

constexpr const char* kRunStartVariable = "TILEPOD_RUN_START";

/// A file without a name, so that not even a killed sweep leaves it behind. It lasts as long as the process.
std::filesystem::path new_memory_file() {
  return fmt::format("/proc/self/fd/{}", memfd_create("tilepod-sweep", MFD_CLOEXEC));
}

}  // namespace

Sweep::Sweep(const toolchain::Installation& installation, const SweepOptions& options)
    : installation_(installation),
      options_(options),
      command_(program_and_arguments(options.command)),
      before_(toolchain::split_quoted(options.before)),
      after_(toolchain::split_quoted(options.after)),
      log_(new_memory_file()),
      report_(new_memory_file()) {
  if (!options.system.empty()) chip::system_named(options.system);
  const Words all = all_words();
  const bool has_blocks = testkit::mentions(all, "blocks") || options.has_own_blocks;
  rungs_ = (options.predicts ? testkit::all_pairs : testkit::ladder)(options.ranks,
                                                                     has_blocks ? options.blocks : std::vector{0});
  points_ = testkit::points_of(rungs_, options.settings);
  points_.front().substituted(all, 0);
  auto names = points_.front().values;
  if (has_blocks) names.emplace_back("blocks", "");
  for (const auto& [name, value] : names) {
    if (!testkit::mentions(all, name))
      throw toolchain::UsageError(fmt::format("{0} has values, but the command has no {{{0}}}", name));
  }
}

Words Sweep::all_words() const {
  return toolchain::joined(toolchain::joined(before_, command_), toolchain::joined(options_.build_flags, after_));
}

/// A program that links MPI needs a launcher. Any other that is told its ranks starts them itself.
Words Sweep::main_step(const Point& point, int seed) const {
  const Words command = point.substituted(command_, seed);
  const Words flags = point.substituted(options_.build_flags, seed);
  const std::string program =
      job_command(installation_, {.chip = options_.chip, .build_flags = flags, .command = command}).words.front();
  Words words{"tilepod", options_.predicts ? "profile" : options_.skips_checker ? "run" : "check"};
  if (toolchain::linked_mpi(program) || !testkit::mentions(command_, "ranks"))
    toolchain::append(words, {"-n", std::to_string(point.rung.ranks)});
  if (words[1] == "check") toolchain::append(words, {"--seed", std::to_string(seed)});
  if (options_.skips_data) words.emplace_back("--no-data");
  if (!options_.system.empty()) toolchain::append(words, {"--system", options_.system});
  if (!options_.chip.empty()) toolchain::append(words, {"--chip", options_.chip});
  toolchain::append(words, {"--timeout", fmt::format("{}", options_.timeout_seconds)});
  return toolchain::joined(toolchain::joined(words, flags), command);
}

std::array<Words, 3> Sweep::steps_of(const Point& point, int seed) const {
  return {point.substituted(before_, seed), main_step(point, seed), point.substituted(after_, seed)};
}

int Sweep::run_step(Words words, bool has_report) {
  if (words.front() == "tilepod") words.front() = installation_.program();
  if (has_report) words.insert(words.begin() + 2, {"--json", "-"});
  toolchain::write_file(log_, "");
  const int status = run_guarded(words, {has_report ? report_ : log_, log_});
  DeferredSignals::throw_if_pending();
  return status;
}

/// The status and the cause with which the program's own step has failed.
std::pair<int, std::string> Sweep::failure_of_program(int status) const {
  const auto report = nlohmann::json::parse(toolchain::read_file(report_), nullptr, false);
  if (report.contains("status") && report["status"] == name_of(report::Status::NothingChecked))
    return {fabric::kBadUsage, report["status"]};
  if (status != fabric::kFoundError) return {fabric::kProgramFailed, fmt::format("FAIL status {}", status)};
  for (const auto& finding : report.contains("findings") ? report["findings"] : nlohmann::json()) {
    if (finding["severity"] == "error") return {status, "FAIL " + finding["kind"].get<std::string>()};
  }
  const bool has_timed_out = toolchain::read_file(log_).find("tilepod: timeout") != std::string::npos;
  return {status, has_timed_out ? "FAIL timeout" : "FAIL error"};
}

void Sweep::run_once(PointResult& result, int seed) {
  constexpr std::size_t kMostOutputBytes = 16 << 10;
  const std::array<Words, 3> steps = steps_of(result.point, seed);
  toolchain::write_file(report_, "");
  // The clock that stamps files runs behind the precise one.
  setenv(kRunStartVariable, std::to_string(last_write_time(report_).time_since_epoch().count()).c_str(), 1);
  result.command.clear();
  for (const Words& step : steps) {
    if (step.empty() || result.has_failed()) continue;
    const bool is_program = &step == &steps[1];
    const int status = run_step(step, is_program && !options_.skips_checker);
    result.command += (result.command.empty() ? "" : " && ") + toolchain::shell_command(step);
    if (status == 0 && is_program && options_.predicts)
      result.predicted = nlohmann::json::parse(toolchain::read_file(report_)).at("total_us").get<double>();
    if (status == 0) continue;
    std::tie(result.status, result.cause) =
        is_program ? failure_of_program(status)
                   : std::pair<int, std::string>(fabric::kProgramFailed, fmt::format("FAIL status {}", status));
    result.output = toolchain::read_file(log_);
    result.output.erase(0, result.output.size() - std::min(result.output.size(), kMostOutputBytes));
  }
}

PointResult Sweep::run_point(std::size_t number) {
  const Point& point = points_[number];
  const auto start = std::chrono::steady_clock::now();
  PointResult result{point};
  for (int repeat = 0; repeat < options_.repeats.value_or(options_.predicts ? 1 : 3) && result.status == 0; ++repeat) {
    show_progress(fmt::format("point {} of {}, run {}: {}", number + 1, points_.size(), repeat + 1, point.text()));
    run_once(result, options_.seed + repeat);
  }
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

std::optional<std::filesystem::file_time_type> start_of_swept_run() {
  const std::string ticks = toolchain::variable(kRunStartVariable);
  if (ticks.empty()) return std::nullopt;
  return std::filesystem::file_time_type(std::filesystem::file_time_type::duration(std::stoll(ticks)));
}

}  // namespace tilepod::jobs
