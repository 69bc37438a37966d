// The tables of single instructions.
#include <fmt/format.h>

#include "calibration/tables.hpp"

namespace tilepod::calibration {
namespace {

/// `addresses` are in the order of the instruction's sources, and then its result's.
std::optional<Row> tile_row(const Cells& cells, const char* kernel, const std::string& type, const Numbers& shape,
                            Numbers addresses, double cycles) {
  static const std::map<std::string, const char*> kForms = {
      {"TADD", "BINARY"},  {"TSUB", "BINARY"},   {"TMUL", "BINARY"},  {"TDIV", "BINARY"},  {"TMAX", "BINARY"},
      {"TAND", "BINARY"},  {"TOR", "BINARY"},    {"TADDS", "SCALAR"}, {"TMULS", "SCALAR"}, {"TMINS", "SCALAR"},
      {"TMAXS", "SCALAR"}, {"TLRELU", "SCALAR"}, {"TEXP", "UNARY"},   {"TLOG", "UNARY"},   {"TSQRT", "UNARY"},
      {"TRSQRT", "UNARY"}, {"TRELU", "UNARY"}};
  const std::string instruction = cells["instr"];
  const auto form = kForms.find(instruction);
  if (form == kForms.end() || shape.empty()) return std::nullopt;
  if (addresses.size() < 2) addresses = {0, 0x20000};
  const Probe probe{"tile.cpp",
                    {fmt::format("-DPROBE_{}={}", form->second, instruction), "-DPROBE_ELEMENT=" + type,
                     fmt::format("-DPROBE_ROWS={}", shape[0]), fmt::format("-DPROBE_COLS={}", shape[1])},
                    {addresses.front(), addresses[1], addresses.back(), kProbeRounds},
                    cells.chip()};
  return Row{"vector",
             kernel,
             std::string(kInstruction),
             fmt::format("{} {} {}x{}", instruction, type, shape[0], shape[1]),
             "",
             cycles * 1000 / probe.measured_chip().speeds.clock,
             probe,
             {.kind = Stopwatch::Core, .factor = 1.0 / kProbeRounds}};
}

}  // namespace

std::optional<Row> copy_row(const Cells& cells) {
  const std::int64_t bytes = cells.whole("bytes");
  const bool has_rows = !cells["row_bytes"].empty();
  const std::int64_t row_bytes = has_rows ? static_cast<std::int64_t>(cells.positive("row_bytes")) : bytes;
  const std::int64_t gap = has_rows ? cells.whole("gap_bytes") : 0;
  const Numbers arguments{cells.choice("path", {"gm_to_ub", "ub_to_gm"}),
                          cells.whole("cores"),
                          has_rows ? bytes / row_bytes : 1,
                          row_bytes,
                          gap,
                          kProbeRounds};
  return Row{"copy",
             "single copies",
             std::string(kInstruction),
             fmt::format("{} {} x {} B, gap {}, on {}", cells["path"], arguments[2], row_bytes, gap, arguments[1]),
             fmt::format("{} {} {}", cells["path"], bytes, arguments[1]),
             cells.positive("time_us") * 1000,
             {"copy.cpp", {}, arguments, cells.chip()},
             {.kind = Stopwatch::Core, .factor = 1.0 / kProbeRounds}};
}

std::optional<Row> bank_conflict_row(const Cells& cells) {
  const Numbers repeats = cells.find("op", R"(^Add of .*\((\d+) repeats\))");
  if (repeats.empty()) return std::nullopt;
  Numbers strides = cells.find("conflict", R"(src0 block stride (\d+), repeat stride (\d+))");
  if (strides.empty()) strides = {1, 8};
  const auto address = [&cells](const char* column) {
    const Numbers found = cells.find(column, "^(0x[0-9a-fA-F]+|\\d+)$");
    if (found.empty()) cells.refuse(column, "an address");
    return found[0];
  };
  return Row{"vector",
             "bank conflicts",
             std::string(kInstruction),
             "Add with conflict: " + cells["conflict"],
             "bank conflicts",
             cells.positive("ticks") * cells.positive("tick_ns") / cells.positive("calls"),
             {"banks.cpp",
              {},
              {address("src0"), address("src1"), address("dst"), repeats[0], strides[0], strides[1], kProbeRounds},
              cells.chip()},
             {.kind = Stopwatch::Core, .factor = 1.0 / kProbeRounds}};
}

std::optional<Row> vector_cycles_row(const Cells& cells) {
  const std::string given = cells["parameters"];
  for (const char* type : {"float", "half", "int32_t", "int16_t"}) {
    if (!given.starts_with(fmt::format("T={} ", type))) continue;
    Numbers addresses = cells.find("literal_addresses", R"(^(\w+) (\w+) (\w+)$)");
    if (addresses.empty()) addresses = cells.find("literal_addresses", R"(^(\w+) (\w+)$)");
    if (given.ends_with("isInPlace=true")) addresses = {0, 0};
    return tile_row(cells, "vector cycles", type, cells.find("parameters", R"(rows?=(\d+).* cols?=(\d+))"), addresses,
                    cells.positive("cycles"));
  }
  return std::nullopt;
}

std::optional<Row> vector_fit_row(const Cells& cells) {
  constexpr std::int64_t kRepeats = 64;
  const bool is_float = cells.choice("dtype", {"int16", "fp32"}) == 1;
  return tile_row(cells, "vector cycles", is_float ? "float" : "int16_t", {kRepeats, is_float ? 64 : 128},
                  {0, 0x4000, 0x8000}, cells.positive("fixed_cycles") + kRepeats * cells.positive("cycles_per_repeat"));
}

}  // namespace tilepod::calibration
