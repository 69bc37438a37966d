#include "calibration/rows.hpp"

#include <fmt/format.h>

#include <charconv>
#include <optional>
#include <regex>
#include <sstream>

#include "table/csv.hpp"
#include "tilepod/ops/gemm/config.hpp"

namespace tilepod::calibration {
namespace {

using Numbers = std::vector<std::int64_t>;

/// A record, by the names of its columns.
class Cells {
 public:
  Cells(const std::filesystem::path& file, const table::Record& header, const table::Record& record,
        const std::string& own_chip)
      : file_(file), header_(header.cells), record_(record), own_chip_(own_chip) {}

  /// Empty if there is no such column.
  std::string operator[](std::string_view column) const {
    const auto index = static_cast<std::size_t>(std::ranges::find(header_, column) - header_.begin());
    return index < std::min(header_.size(), record_.cells.size()) ? record_.cells[index] : "";
  }

  double positive(std::string_view column) const {
    const std::string text = (*this)[column];
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (end != text.data() + text.size() || !(value > 0 && value < 1e15)) refuse(column, "a positive number");
    return value;
  }

  /// "128x256" has two.
  Numbers numbers(std::string_view column, std::size_t count) const {
    Numbers values;
    std::istringstream parts((*this)[column]);
    for (std::int64_t value = 0; parts >> value && value >= 0; parts.ignore(parts.peek() == 'x' ? 1 : 0))
      values.push_back(value);
    if (values.size() != count || !parts.eof())
      refuse(column, count == 1 ? "a whole number" : fmt::format("{} numbers joined by x", count));
    return values;
  }
  std::int64_t whole(std::string_view column) const { return numbers(column, 1)[0]; }

  std::int64_t choice(std::string_view column, std::initializer_list<std::string_view> choices) const {
    const auto* found = std::ranges::find(choices, (*this)[column]);
    if (found == choices.end()) refuse(column, fmt::format("one of {}", fmt::join(choices, ", ")));
    return found - choices.begin();
  }

  /// Where a source names only the family, the count of cube cores tells the chip.
  std::string chip(std::int64_t cube_cores = 0) const {
    std::string name = (*this)["chip"];
    if (name == "A2" || name == "A2/A3" || name == "910B") return cube_cores == 20 ? "910b3" : "910b1";
    if (name == "A3") return "910c";
    if (name.starts_with("950")) return "950";
    return chip::is_shipped(name) ? chip::chip_named(name).name : own_chip_;
  }

 private:
  [[noreturn]] void refuse(std::string_view column, std::string_view wanted) const {
    throw std::invalid_argument(fmt::format("{}:{}: {} is '{}', but must be {}", file_.string(), record_.line, column,
                                            (*this)[column], wanted));
  }

  const std::filesystem::path& file_;
  const std::vector<std::string>& header_;
  const table::Record& record_;
  const std::string& own_chip_;
};

std::optional<Row> memory_row(const Cells& cells) {
  const std::string pattern = cells["pattern"];
  const std::int64_t path = cells.choice("path", {"gm_to_ub", "gm_to_l1_nd2nz", "gm_to_ub_to_gm"});
  const std::int64_t rows = cells.whole("rows");
  const std::int64_t cols = cells.whole("cols");
  const std::int64_t cores = cells.whole("cores");
  const Numbers tile = cells.numbers("tile", 2);
  Probe probe{"load.cpp", {}, {}, cells.chip()};
  if (path == 2) {
    const std::int64_t way =
        cells.choice("pattern", {"add_single_buffer", "add_double_buffer", "add_double_buffer_l2_bypass",
                                 "add_double_buffer_l2_bypass_no_bank_conflict"});
    probe.source = "add.cpp";
    probe.arguments = {rows * cols, tile[0] * tile[1], cores, way == 0 ? 1 : 2, way >= 2 ? 1 : 0};
  } else {
    const std::int64_t way =
        cells.choice("pattern", {"single_pass_unaligned", "single_pass", "4_passes_whole", "4_passes_per_quarter",
                                 "all_cores_read_all_same_order", "all_cores_read_all_staggered"});
    probe.arguments = {path, std::max<std::int64_t>(way - 1, 0), rows, cols, tile[0], tile[1],
                       cores};  // as probes::Pattern
  }
  const std::string shape = fmt::format("{} {} {}", probe.chip, cells["path"], pattern.substr(0, 3));
  return Row{"memory",
             fmt::format("{} {} {} on {}", cells["path"], pattern, cells["tile"], cores),
             shape,
             shape,
             cells.positive("time_us") * 1000,
             probe};
}

std::optional<Row> atomics_row(const Cells& cells) {
  // Every round but the first is like the next.
  constexpr int kRounds = 10;
  const std::int64_t cores = cells.whole("cores");
  const std::int64_t stride = cells.whole("stride_elements");
  return Row{"atomics",
             fmt::format("{} cores, {} B apart", cores, 4 * stride),
             fmt::format("stride {}", stride),
             "",
             cells.positive("mean_ns"),
             atomics_probe(cores, stride, kRounds, 1, cells.chip())};
}

std::optional<Row> get_row(const Cells& cells) {
  if (cells["device_time_us"].empty()) return std::nullopt;
  const Numbers arguments{cells.choice("op", {"TGET", "TGET_ASYNC"}), cells.whole("total_bytes")};
  const std::string size = fmt::format("{} B", arguments[1]);
  return Row{"get",
             cells["op"] + " " + size,
             size,
             size,
             cells.positive("device_time_us") * 1000,
             {"get.cpp", {}, arguments, cells.chip(), true}};
}

/// Kernels that keep an operand in L1, have one side in it, store through UB or schedule otherwise are not ours.
bool is_like_our_gemm(const Cells& cells) {
  const std::string kernel = cells["kernel"];
  const auto has = [&kernel](const char* word) { return kernel.find(word) != std::string::npos; };
  return !cells["l1_tile"].empty() && cells["swizzle"] != "aswt" &&
         cells["note"].find("one L1 buffer") == std::string::npos && !has("full_load") && !has("single_core") &&
         !has("via_ub");
}

/// Where a note gives each core one fixed block, the busiest core's time is that of a matrix of whole blocks.
Numbers whole_core_blocks(const Cells& cells) {
  static const std::regex kCoreBlock(R"(core block ([1-9]\d{0,6})x([1-9]\d{0,6}))");
  const std::string note = cells["note"];
  std::smatch block;
  if (!std::regex_search(note, block, kCoreBlock)) return {cells.whole("M"), cells.whole("N")};
  return {ops::round_up(cells.whole("M"), std::stoi(block[1])), ops::round_up(cells.whole("N"), std::stoi(block[2]))};
}

std::optional<Row> gemm_row(const Cells& cells) {
  if (!cells["flag"].empty() || !is_like_our_gemm(cells)) return std::nullopt;
  const std::string kernel = cells["kernel"];
  const auto has = [&kernel](const char* word) { return kernel.find(word) != std::string::npos; };
  const auto layout = [&cells](const char* column) {
    return cells[column].empty() ? 0 : cells.choice(column, {"row", "col", "zN"});
  };
  // Dequantising is a pass of the vector cores over the product, as an epilogue is.
  const ops::GemmFamily family = has("splitk")                     ? ops::GemmFamily::SplitK
                                 : has("padding")                  ? ops::GemmFamily::Padding
                                 : has("quant") || has("epilogue") ? ops::GemmFamily::Epilogue
                                                                   : ops::GemmFamily::Basic;
  const Numbers l1 = cells.numbers("l1_tile", 3);
  const bool has_swizzle = !cells["swizzle"].empty() && cells["swizzle"] != "identity";
  const Numbers swizzle = has_swizzle ? cells.numbers("swizzle", 2) : Numbers{0, 0};
  const std::int64_t cores = cells["cores"].empty() ? 0 : cells.whole("cores");
  const std::int64_t type = cells.choice("dtype", {"fp16", "bf16", "fp32", "int8"});
  const char* in = std::array{"half", "half", "float", "int8_t"}[type];
  const char* out = type == 3 ? "int32_t" : cells["dtype_out"] == "fp32" ? "float" : in;
  const Numbers output = whole_core_blocks(cells);
  const Probe probe{"gemm.cpp",
                    {fmt::format("-DPROBE_IN={}", in), fmt::format("-DPROBE_OUT={}", out)},
                    {output[0], output[1], cells.whole("K"), layout("layout_a"), layout("layout_b"),
                     static_cast<int>(family), has("preload") ? 1 : 0, l1[0], l1[1], l1[2],
                     cells.numbers("l0_tile", 3)[2], swizzle[0], swizzle[1], 0, cores, has("epilogue") ? 1 : 0},
                    cells.chip(cores)};
  const std::string shape = fmt::format("{}x{}x{}", cells["M"], cells["N"], cells["K"]);
  const std::string label = fmt::format("{} {} {} {}{}", shape, kernel, cells["l1_tile"], cells["layout_b"],
                                        has_swizzle ? " " + cells["swizzle"] : "");
  return Row{"gemm", label, probe.chip + shape, probe.chip + shape, cells.positive("time_us") * 1000, probe};
}

}  // namespace

Probe atomics_probe(std::int64_t cores, std::int64_t stride, std::int64_t rounds, std::int64_t runs, std::string chip) {
  return {"atomics.cpp", {}, {cores, stride, rounds, runs}, std::move(chip), true};
}

std::vector<Row> read_rows(const std::filesystem::path& folder, const std::string& own_chip) {
  std::vector<Row> rows;
  for (const auto& [name, read] : {std::pair{"memory.csv", &memory_row},
                                   {"atomics.csv", &atomics_row},
                                   {"p2p_bandwidth.csv", &get_row},
                                   {"gemm.csv", &gemm_row}}) {
    const std::filesystem::path file = folder / name;
    const std::vector<table::Record> records = exists(file) ? table::read_csv(file) : std::vector<table::Record>{};
    for (std::size_t index = 1; index < records.size(); ++index) {
      if (const auto row = read(Cells(file, records[0], records[index], own_chip))) rows.push_back(*row);
    }
  }
  if (rows.empty()) {
    throw std::invalid_argument(
        fmt::format("{} has no rows in a memory.csv, atomics.csv, p2p_bandwidth.csv or gemm.csv", folder.string()));
  }
  return rows;
}

}  // namespace tilepod::calibration
