#include "cli/atomic_benchmark.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "../../share/tilepod/probes/protocol.hpp"
#include "cli/report_file.hpp"
#include "jobs/probes.hpp"
#include "jobs/profile.hpp"
#include "toolchain/files.hpp"
#include "toolchain/process.hpp"
#include "toolchain/usage_error.hpp"

namespace tilepod::cli {
namespace {

constexpr std::array kStrides = {0, 1, 16, 32, 64, 128};  // in words
constexpr int kUsualRounds = 1000;
constexpr int kRuns = 3;

struct Cell {
  int cores;
  int stride;
  double mean = 0;
  double range = 0;
  int wrong = 0;
  std::optional<double> published{};
};

class AtomicGrid {
 public:
  AtomicGrid(const toolchain::Installation& installation, const BenchOptions& options, int rounds)
      : installation_(installation),
        options_(options),
        rounds_(rounds),
        chip_name_(options.run.chip.empty() ? "950" : options.run.chip),
        chip_(chip::chip_named(chip_name_)) {
    if (options.predicts) published_ = calibration::read_rows(installation.data_folder() / "measurements", chip_name_);
  }

  const chip::Chip& chip() const { return chip_; }

  Cell measure(int cores, int stride) {
    // A prediction is the same in every run.
    const int runs = options_.predicts ? 1 : kRuns;
    jobs::RunOptions run =
        jobs::options_for(installation_, calibration::atomics_probe(cores, stride, rounds_, runs, chip_name_));
    run.timeout_seconds = options_.run.timeout_seconds;
    const std::filesystem::path file = scratch_.new_file("runs");
    setenv("PROBE_RESULTS", file.c_str(), 1);
    if ((options_.predicts ? jobs::predict_program(installation_, run) : jobs::run_program(installation_, run)) != 0) {
      throw toolchain::UsageError(fmt::format("the run with {} cores and a stride of {} has failed", cores, stride));
    }
    std::vector<probes::AtomicRun> results(runs);
    toolchain::read_file(file).copy(reinterpret_cast<char*>(results.data()), runs * sizeof results[0]);

    Cell cell{cores, stride};
    const auto [fastest, slowest] = std::ranges::minmax(results, {}, &probes::AtomicRun::ticks);
    cell.range = (slowest.ticks - fastest.ticks) * chip_.counter_tick_ns;
    for (const probes::AtomicRun& result : results) {
      cell.mean += result.ticks * chip_.counter_tick_ns / runs;
      cell.wrong += result.counters_are_right ? 0 : 1;
    }
    for (const calibration::Row& row : published_) {
      const auto& given = row.probe.arguments;
      if (row.family == "atomics" && row.probe.chip == chip_.name && given[0] == cores && given[1] == stride)
        cell.published = row.nanoseconds;
    }
    return cell;
  }

 private:
  const toolchain::Installation& installation_;
  const BenchOptions& options_;
  int rounds_;
  std::string chip_name_;
  const chip::Chip& chip_;
  std::vector<calibration::Row> published_;
  toolchain::ScratchFolder scratch_;
};

std::string layout_of(const Cell& cell) {
  return cell.stride == 0 ? "one shared word" : fmt::format("a word for each core, {} bytes apart", 4 * cell.stride);
}

std::string atomic_report(const std::vector<Cell>& cells, const chip::Chip& chip, bool is_predicted) {
  auto rows = nlohmann::ordered_json::array();
  for (const Cell& cell : cells) {
    const double bandwidth = 4.0 * cell.cores / cell.mean;
    rows.push_back({{"bytes", 4 * cell.cores},
                    {"time_us", cell.mean / 1000},
                    {"algbw", bandwidth},
                    {"busbw", bandwidth},
                    {"wrong", cell.wrong},
                    {"cores", cell.cores},
                    {"stride_bytes", 4 * cell.stride},
                    {"mean_ns", cell.mean},
                    {"range_ns", cell.range}});
    if (cell.published) rows.back()["published_ns"] = *cell.published;
  }
  const nlohmann::ordered_json report = {
      {"schema", 1},
      {"operator", "atomic"},
      {"status", name_of(std::ranges::any_of(cells, &Cell::wrong) ? report::Status::Failed : report::Status::Clean)},
      {"chip", chip.name},
      {"clock", is_predicted ? "predicted" : "cpu"},
      {"rows", rows}};
  return report.dump(2) + "\n";
}

}  // namespace

int run_atomic_benchmark(const toolchain::Installation& installation, const CLI::App& command,
                         const BenchOptions& options) {
  for (const CLI::Option* option : command.parse_order()) {
    const std::array applying = {"OP", "--iters", "--blocks", "--chip", "--json", "--timeout", "--predict"};
    if (std::ranges::count(applying, option->get_name()) == 0)
      throw toolchain::UsageError(option->get_name() + " does not apply to atomic");
  }
  const ReportFile json("--json", options.json, ReportKind::Benchmark, jobs::inputs_of(options.run));
  const int rounds = command.count("--iters") > 0 ? options.iterations : kUsualRounds;
  AtomicGrid grid(installation, options, rounds);
  const std::vector<int> core_counts = options.blocks != 0 ? std::vector{options.blocks} : std::vector{4, 8, 16, 32};
  if (core_counts.back() > grid.chip().vector_cores) {
    throw toolchain::UsageError(fmt::format("{} cores are needed, but the {} has {}", core_counts.back(),
                                            grid.chip().name, grid.chip().vector_cores));
  }
  fmt::print(
      "# atomic: each core adds 1 and polls until all have; {} rounds\n# {}\n#{:>6}{:>12}{:>12}{:>12}{:>8}{}\n", rounds,
      options.predicts ? fmt::format("The times are predicted for the {}, and the same in every run.", grid.chip().name)
                       : fmt::format("The times are this CPU's, not the chip's, over {} runs.", kRuns),
      "cores", "stride (B)", "mean (ns)", "range (ns)", "#wrong", options.predicts ? "  published (ns)" : "");
  std::vector<Cell> cells;
  std::string advice;
  for (const int cores : core_counts) {
    for (const int stride : kStrides) {
      std::fflush(stdout);
      const Cell& cell = cells.emplace_back(grid.measure(cores, stride));
      fmt::print("{:>7}{:>12}{:>12.1f}{:>12.1f}{:>8}{}\n", cores, 4 * stride, cell.mean, cell.range, cell.wrong,
                 cell.published ? fmt::format("{:>16.1f}", *cell.published) : "");
    }
    const Cell& best = *std::ranges::min_element(cells.end() - kStrides.size(), cells.end(), {}, &Cell::mean);
    advice += fmt::format("# Recommended for {} cores: {}\n", cores, layout_of(best));
  }
  if (options.predicts) fmt::print("{}", advice);
  json.write(atomic_report(cells, grid.chip(), options.predicts));
  return std::ranges::any_of(cells, &Cell::wrong) ? fabric::kProgramFailed : fabric::kClean;
}

}  // namespace tilepod::cli
