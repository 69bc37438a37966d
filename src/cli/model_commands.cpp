#include "cli/model_commands.hpp"

#include "calibration/comparison.hpp"
#include "calibration/fit.hpp"
#include "cli/report_file.hpp"
#include "jobs/probes.hpp"
#include "jobs/terminal.hpp"
#include "toolchain/usage_error.hpp"

namespace tilepod::cli {
namespace {

using calibration::Comparison;
using calibration::Row;
using toolchain::Installation;

struct ModelOptions {
  std::string chip = chip::kChipNames.front();
  std::string measurements;
  std::vector<std::string> families;
  std::string system;
  std::string output;
  std::string json;
  int steps = calibration::Fit::kUsualSteps;
  bool leaves_out = false;
};

std::vector<Row> rows_for(const Installation& installation, const ModelOptions& options) {
  const std::filesystem::path shipped = installation.data_folder() / "measurements";
  std::vector<Row> rows =
      calibration::read_rows(options.measurements.empty() ? shipped.string() : options.measurements, options.chip);
  std::erase_if(rows, [&](const Row& row) {
    return !options.families.empty() && std::ranges::count(options.families, row.family) == 0;
  });
  return rows;
}

/// Runs each program once, and calls `take` with each of its rows' numbers and recordings.
template <typename Take>
void record_rows(const Installation& installation, const std::vector<Row>& rows, Take take) {
  std::map<calibration::Probe, std::vector<std::size_t>> users;
  for (std::size_t index = 0; index < rows.size(); ++index) users[rows[index].probe].push_back(index);
  for (std::size_t done = 0; const auto& [probe, numbers] : users) {
    jobs::show_progress(fmt::format("{} of {}: {}", ++done, users.size(), rows[numbers.front()].label));
    std::vector<calibration::Stopwatch> stopwatches;
    for (const std::size_t number : numbers) stopwatches.push_back(rows[number].stopwatch);
    std::vector<calibration::Recording> recordings = jobs::record(installation, probe, stopwatches);
    for (std::size_t index = 0; index < numbers.size(); ++index) take(numbers[index], std::move(recordings[index]));
  }
  jobs::show_progress("");
}

int print_chip(const Installation& /*installation*/, const ModelOptions& options) {
  fmt::print("{}", chip::file_text_of(chip::chip_named(options.chip)));
  return fabric::kClean;
}

int print_system(const Installation& /*installation*/, const ModelOptions& options) {
  fmt::print("{}", chip::file_text_of(chip::system_named(options.system)));
  return fabric::kClean;
}

int validate(const Installation& installation, const ModelOptions& options) {
  const ReportFile json("--json", options.json, ReportKind::Validation, {options.chip});
  const std::vector<Row> rows = rows_for(installation, options);
  std::vector<double> times(rows.size());
  record_rows(installation, rows, [&times](std::size_t row, const auto& recording) { times[row] = recording.time(); });
  const Comparison comparison(rows, times);
  fmt::print("{}\n{}", comparison.rows_text(), comparison.summary_text());
  json.write(comparison.json());
  return fabric::kClean;
}

void print_fit(const chip::Chip& before, const calibration::Fit::Result& result) {
  for (const auto& [parameter, spread] : result.spreads) {
    fmt::print("{}: {} -> {} {}, {}\n", parameter->key, parameter->get(before), parameter->get(result.chip),
               parameter->unit,
               calibration::is_determined(spread) ? fmt::format("within a factor of {:.2f}", spread)
                                                  : "which the data cannot determine");
  }
}

int calibrate(const Installation& installation, const ModelOptions& options) {
  const ReportFile output("-o", options.output, ReportKind::Chip, {options.chip});
  const ReportFile json("--json", options.json, ReportKind::Validation, {options.chip});
  json.refuse_same_as(output);
  const chip::Chip& chip = chip::chip_named(options.chip);
  std::vector<Row> rows = rows_for(installation, options);
  std::erase_if(rows, [&chip](const Row& row) { return chip::chip_named(row.probe.chip).is_a5 != chip.is_a5; });
  if (rows.empty()) throw toolchain::UsageError(fmt::format("no row was measured on a chip like the {}", chip.name));
  std::vector<calibration::Recording> recordings(rows.size());
  std::vector<double> times(rows.size());
  record_rows(installation, rows, [&](std::size_t row, calibration::Recording recording) {
    recording.require_whole();
    times[row] = (recordings[row] = std::move(recording)).time();
  });
  const auto print_errors = [&](const char* title) {
    jobs::show_progress("");
    fmt::print("{}\n{}\n", title, Comparison(rows, times).summary_text());
    std::fflush(stdout);
  };

  print_errors("Before the fit");
  calibration::Fit fit(chip, rows, recordings, options.steps, jobs::show_progress);
  calibration::Fit::Result result = fit.to_all();
  times = result.times;
  if (options.steps > 0) print_errors("Fitted"), result.chip.errors.clear();
  if (options.leaves_out) {
    times = fit.times_when_left_out();
    print_errors("With each kernel left out of the fit");
    result.chip.errors = Comparison(rows, times).errors_by_kind();
  }
  print_fit(chip, result);
  output.write(chip::file_text_of(result.chip));
  json.write(Comparison(rows, times).json());
  return fabric::kClean;
}

void add_measurement_flags(CLI::App& command, ModelOptions& options) {
  command.add_option("--measurements", options.measurements,
                     "A folder of your own tables, in place of the published ones");
  command.add_option("--family", options.families, "Only these rows")
      ->check(CLI::IsMember(std::vector<std::string>(calibration::kFamilies.begin(), calibration::kFamilies.end())));
}

}  // namespace

void add_model_commands(Commands& commands) {
  auto [printing, printed] = commands.add<ModelOptions>("chip", "Print a chip file, to copy and change", print_chip);
  printing.add_option("CHIP", printed.chip, "A chip's name, or a file to check and complete");

  auto [showing, shown] = commands.add<ModelOptions>("system", "Print a system file, to copy and change", print_system);
  showing.add_option("SYSTEM", shown.system, "A system's name, or a file to check")->required();

  auto [validating, validated] =
      commands.add<ModelOptions>("validate", "Profile a kernel for each measured time, and compare", validate);
  add_measurement_flags(validating, validated);
  validating.add_option("--chip", validated.chip, "The chip of the rows that name no shipped one");
  validating.add_option("--json", validated.json, "Also write the comparison to this file");

  auto [fitting, fitted] =
      commands.add<ModelOptions>("calibrate", "Fit a chip's parameters to measured times", calibrate);
  add_measurement_flags(fitting, fitted);
  fitting.add_option("--chip", fitted.chip, "The chip to start from; its parameters whose source is \"fitted\" move");
  fitting.add_option("-o,--output", fitted.output, "Write the fitted chip to this file");
  fitting.add_option("--steps", fitted.steps, fmt::format("Steps of each fit; {}", fitted.steps))
      ->check(CLI::Range(0, 100));
  fitting.add_flag("--leave-out", fitted.leaves_out,
                   "Also fit without each kernel in turn, and put the errors on those into the chip file");
  fitting.add_option("--json", fitted.json, "Also write the last comparison to this file");
}

}  // namespace tilepod::cli
