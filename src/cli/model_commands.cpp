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
using calibration::Prediction;
using calibration::Row;
using toolchain::Installation;

struct ModelOptions {
  std::string chip = chip::kChipNames.front();
  std::string measurements;
  std::vector<std::string> families;
  std::string output;
  int steps = 2;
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

void show_row(const std::vector<Row>& rows, const Row& row) {
  jobs::show_progress(fmt::format("{} of {}: {}", &row - rows.data() + 1, rows.size(), row.label));
}

int print_chip(const Installation& /*installation*/, const ModelOptions& options) {
  fmt::print("{}", chip::file_text_of(chip::chip_named(options.chip)));
  return fabric::kClean;
}

int validate(const Installation& installation, const ModelOptions& options) {
  const ReportFile json("--json", options.output, ReportKind::Validation, {options.chip});
  const std::vector<Row> rows = rows_for(installation, options);
  std::map<calibration::Probe, double> times;
  std::vector<Prediction> predictions;
  for (const Row& row : rows) {
    show_row(rows, row);
    if (!times.contains(row.probe)) times[row.probe] = jobs::record(installation, row.probe).time();
    predictions.push_back({&row, times[row.probe]});
  }
  jobs::show_progress("");
  const Comparison comparison(predictions);
  fmt::print("{}\n{}", comparison.rows_text(), comparison.summary_text());
  json.write(comparison.json());
  return fabric::kClean;
}

int calibrate(const Installation& installation, const ModelOptions& options) {
  const ReportFile output("-o", options.output, ReportKind::Chip, {options.chip});
  const chip::Chip& chip = chip::chip_named(options.chip);
  std::vector<Row> rows = rows_for(installation, options);
  std::erase_if(rows, [&chip](const Row& row) { return chip::chip_named(row.probe.chip).is_a5 != chip.is_a5; });
  if (rows.empty()) throw toolchain::UsageError(fmt::format("no row was measured on a chip like the {}", chip.name));
  std::map<calibration::Probe, calibration::Recording> recordings;
  std::vector<calibration::Sample> samples;
  for (const Row& row : rows) {
    show_row(rows, row);
    if (!recordings.contains(row.probe)) recordings.emplace(row.probe, jobs::record(installation, row.probe));
    samples.push_back({&row, &recordings.at(row.probe)});
  }
  const auto print_errors = [&rows](const char* title, const std::vector<double>& times) {
    std::vector<Prediction> predictions;
    for (std::size_t index = 0; index < rows.size(); ++index) predictions.push_back({&rows[index], times[index]});
    jobs::show_progress("");
    fmt::print("{}\n{}\n", title, Comparison(predictions).summary_text());
  };

  calibration::Fit fit(chip, samples, jobs::show_progress);
  print_errors("Before the fit", fit.times());
  const chip::Chip fitted = fit.improve(options.steps);
  if (options.steps > 0) print_errors("Fitted", fit.times());
  if (options.leaves_out) print_errors("With each shape left out of the fit", fit.times_when_left_out());
  for (const chip::Parameter& parameter : chip::parameters()) {
    if (parameter.get(fitted) == parameter.get(chip)) continue;
    fmt::print("{}: {} -> {} {}\n", parameter.key, parameter.get(chip), parameter.get(fitted), parameter.unit);
  }
  output.write(chip::file_text_of(fitted));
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

  auto [validating, validated] =
      commands.add<ModelOptions>("validate", "Profile a kernel for each measured time, and compare", validate);
  add_measurement_flags(validating, validated);
  validating.add_option("--chip", validated.chip, "The chip of the rows that name no shipped one");
  validating.add_option("--json", validated.output, "Also write the comparison to this file");

  auto [fitting, fitted] =
      commands.add<ModelOptions>("calibrate", "Fit a chip's parameters to measured times", calibrate);
  add_measurement_flags(fitting, fitted);
  fitting.add_option("--chip", fitted.chip, "The chip to start from; its parameters whose source is \"fitted\" move");
  fitting.add_option("-o,--output", fitted.output, "Write the fitted chip to this file");
  fitting.add_option("--steps", fitted.steps, "Rounds of the fit; 2")->check(CLI::Range(0, 100));
  fitting.add_flag("--leave-out", fitted.leaves_out, "Also give the errors with each shape left out of the fit");
}

}  // namespace tilepod::cli
