#include "calibration/rows.hpp"

#include <fmt/format.h>

#include "calibration/tables.hpp"

namespace tilepod::calibration {
namespace {

int launch_number(const Cells& cells, const char* column, int usual) {
  if (cells[column].empty()) return usual;
  const Numbers number = cells.find(column, R"(^(-?[1-9]\d{0,5})$)");
  if (number.empty()) cells.refuse(column, "a launch's number, from 1 on or from -1 back");
  return static_cast<int>(number[0]);
}

int timed_rank(const Cells& cells) {
  if (cells["timed_rank"].empty()) return -1;
  const Numbers rank = cells.find("timed_rank", R"(^(\d{1,3})$)");
  if (rank.empty()) cells.refuse("timed_rank", "a rank");
  return static_cast<int>(rank[0]);
}

std::optional<Row> run_row(const Cells& cells) {
  const Probe probe{.chip = cells.chip(),
                    .ranks = cells["ranks"].empty() ? 0 : static_cast<int>(std::min(cells.positive("ranks"), 1e6)),
                    .system = cells["system"],
                    .command = cells.text("command"),
                    .folder = absolute(cells.file()).parent_path() / cells["folder"],
                    .needs_data = cells.optional_choice("data", {"no", "yes"}) == 1};
  const int first = launch_number(cells, "first_launch", -1);
  const Stopwatch stopwatch{Stopwatch::Kind(cells.optional_choice("clock", {"device", "host", "core"})), first,
                            launch_number(cells, "last_launch", first), 1, timed_rank(cells)};
  return Row{"runs",
             cells.text("kernel"),
             chip::kKernelKinds.at(cells.choice("kind", {chip::kKernelKinds.begin(), chip::kKernelKinds.end()})),
             fmt::format("{} {}", cells["kernel"], cells["case"]),
             "",
             cells.positive("time_us") * 1000,
             probe,
             stopwatch};
}

constexpr std::array<std::pair<const char*, std::optional<Row> (*)(const Cells&)>, 11> kTables = {
    {{"memory.csv", memory_row},
     {"copy_latency.csv", copy_row},
     {"bank_conflicts.csv", bank_conflict_row},
     {"vector_cycles.csv", vector_cycles_row},
     {"vector_fits.csv", vector_fit_row},
     {"kernels.csv", sample_row},
     {"atomics.csv", atomics_row},
     {"p2p_bandwidth.csv", get_row},
     {"gemm.csv", gemm_row},
     {"moe.csv", moe_row},
     {"runs.csv", run_row}}};

}  // namespace

chip::Chip Probe::measured_chip() const {
  chip::Chip measured = chip::chip_named(chip);
  if (clock > 0) measured.speeds.clock = clock;
  return measured;
}

Probe atomics_probe(std::int64_t cores, std::int64_t stride, std::int64_t rounds, std::int64_t runs, std::string chip) {
  return {"atomics.cpp", {}, {cores, stride, rounds, runs}, std::move(chip)};
}

std::vector<Row> read_rows(const std::filesystem::path& folder, const std::string& own_chip) {
  std::vector<Row> rows;
  std::vector<const char*> names;
  for (const auto& [name, read] : kTables) {
    const std::filesystem::path file = folder / names.emplace_back(name);
    const std::vector<table::Record> records = exists(file) ? table::read_csv(file) : std::vector<table::Record>{};
    for (std::size_t index = 1; index < records.size(); ++index) {
      const Cells cells(file, records[0], records[index], own_chip);
      if (const auto row = cells["flag"].empty() ? read(cells) : std::nullopt) rows.push_back(*row);
    }
  }
  if (rows.empty())
    throw std::invalid_argument(fmt::format("{} has no rows in any of {}", folder.string(), fmt::join(names, ", ")));
  return rows;
}

}  // namespace tilepod::calibration
