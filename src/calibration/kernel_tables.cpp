// The tables of whole kernels.
#include <fmt/format.h>

#include "calibration/tables.hpp"
#include "tilepod/ops/gemm/config.hpp"

namespace tilepod::calibration {
namespace {

double clock_in_note(const Cells& cells) {
  const Numbers clock = cells.find("note", R"(([1-9]\d{2,3}) MHz)");
  return clock.empty() ? 0 : static_cast<double>(clock[0]);
}

/// The vendor's profiler has several samples of one kernel.
std::string name_of_addition(const Cells& cells) {
  return cells["source"].find("msopprof") != std::string::npos ? "add through queues" : "add";
}

/// False for kernels that keep an operand in L1, have only one buffer there, store through UB or schedule otherwise.
bool is_like_our_gemm(const Cells& cells) {
  const std::string kernel = cells["kernel"];
  const auto has = [&kernel](const char* word) { return kernel.find(word) != std::string::npos; };
  return !cells["l1_tile"].empty() && cells["swizzle"] != "aswt" &&
         cells["note"].find("one L1 buffer") == std::string::npos && !has("full_load") && !has("single_core") &&
         !has("via_ub");
}

/// Where a note gives each core one fixed block, the busiest core's time is that of a matrix of whole blocks.
Numbers whole_core_blocks(const Cells& cells) {
  const Numbers block = cells.find("note", R"(core block ([1-9]\d{0,6})x([1-9]\d{0,6}))");
  if (block.empty()) return {cells.whole("M"), cells.whole("N")};
  return {ops::round_up(cells.whole("M"), block[0]), ops::round_up(cells.whole("N"), block[1])};
}

}  // namespace

std::optional<Row> memory_row(const Cells& cells) {
  const std::string pattern = cells["pattern"];
  const std::int64_t path = cells.choice("path", {"gm_to_ub", "gm_to_l1_nd2nz", "gm_to_ub_to_gm"});
  const std::int64_t rows = cells.whole("rows");
  const std::int64_t cols = cells.whole("cols");
  const std::int64_t cores = cells.whole("cores");
  const Numbers tile = cells.numbers("tile", 2);
  Probe probe{"load.cpp", {}, {}, cells.chip(), clock_in_note(cells)};
  if (path == 2) {
    const std::int64_t way =
        cells.choice("pattern", {"add_single_buffer", "add_double_buffer", "add_double_buffer_l2_bypass",
                                 "add_double_buffer_l2_bypass_no_bank_conflict"});
    probe.source = "add.cpp";
    probe.arguments = {rows * cols, tile[0] * tile[1], cores, way == 0 ? 1 : 2, way >= 2 ? 1 : 0, 1};
  } else {
    const std::int64_t way =
        cells.choice("pattern", {"single_pass_unaligned", "single_pass", "4_passes_whole", "4_passes_per_quarter",
                                 "all_cores_read_all_same_order", "all_cores_read_all_staggered"});
    const std::int64_t probes_pattern = std::max<std::int64_t>(way - 1, 0);
    probe.arguments = {path, probes_pattern, rows, cols, tile[0], tile[1], cores};
  }
  return Row{"memory",
             path == 2   ? name_of_addition(cells)
             : path == 0 ? "loads to UB"
                         : "loads to L1",
             path == 1 ? "cube" : "vector",
             fmt::format("{} {} {} on {}", cells["path"], pattern, cells["tile"], cores),
             fmt::format("{} {} {}", probe.chip, cells["path"], pattern.substr(0, 3)),
             cells.positive("time_us") * 1000,
             probe};
}

/// memory.csv has the plain additions of this table too.
std::optional<Row> sample_row(const Cells& cells) {
  Probe probe{"add.cpp", {}, {}, cells.chip(), clock_in_note(cells)};
  const std::string label = fmt::format("{} {}", cells["kernel"], cells["case"]);
  const double nanoseconds = cells.positive("time_us") * 1000;
  const Numbers matrix = cells.find("shape", R"(^(\d+)x(\d+) fp16$)");
  if (cells["case"].ends_with("scalar loop") && !matrix.empty()) {
    constexpr std::int64_t kCount = 1 << 17;
    probe.arguments = {kCount, 4096, cells.whole("cores"), 1, 0, 0};
    return Row{"kernels", "add",
               "scalar",  label,
               "",        nanoseconds,
               probe,     {.factor = static_cast<double>(matrix[0]) * static_cast<double>(matrix[1]) / kCount}};
  }
  const Numbers shape = cells.find("shape", R"(^(\d+) fp16, tile (\d+), ([12]) buffers, (\d+) Add per tile$)");
  if (shape.empty() || (cells["vector_us"].empty() && shape[3] == 1)) return std::nullopt;
  probe.arguments = {shape[0], shape[1], cells.whole("cores"), shape[2], 0, shape[3]};
  return Row{"kernels", name_of_addition(cells), "vector", label, cells["kernel"], nanoseconds, probe};
}

std::optional<Row> gemm_row(const Cells& cells) {
  if (!is_like_our_gemm(cells)) return std::nullopt;
  const std::string kernel = cells["kernel"];
  const auto has = [&kernel](const char* word) { return kernel.find(word) != std::string::npos; };
  const auto layout = [&cells](const char* column) { return cells.optional_choice(column, {"row", "col", "zN"}); };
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
  // The cases of one sample are one kernel.
  const std::string sample = kernel.substr(
      0, std::min(kernel.find("_case"), kernel.starts_with("ascendc") ? kernel.rfind("_s") : kernel.npos));
  return Row{"gemm", sample, "cube", label, probe.chip + shape, cells.positive("time_us") * 1000, probe};
}

std::optional<Row> atomics_row(const Cells& cells) {
  // Every round but the first is like the next.
  constexpr int kRounds = 10;
  const std::int64_t cores = cells.whole("cores");
  const std::int64_t stride = cells.whole("stride_elements");
  return Row{"atomics",
             "atomics",
             "communication",
             fmt::format("{} cores, {} B apart", cores, 4 * stride),
             "",
             cells.positive("mean_ns"),
             atomics_probe(cores, stride, kRounds, 1, cells.chip()),
             {Stopwatch::Core}};
}

std::optional<Row> get_row(const Cells& cells) {
  if (cells["device_time_us"].empty()) return std::nullopt;
  const Numbers arguments{cells.choice("op", {"TGET", "TGET_ASYNC"}), cells.whole("total_bytes")};
  const std::string size = fmt::format("{} B {}", arguments[1], cells["series"]);
  return Row{"get",
             cells["op"],
             "communication",
             cells["op"] + " " + size,
             size,
             cells.positive("device_time_us") * 1000,
             {"get.cpp", {}, arguments, cells.chip()},
             {Stopwatch::Core}};
}

/// Our own exchange stands in for the measured one.
std::optional<Row> moe_row(const Cells& cells) {
  if (cells["op"] != "dispatch" && cells["op"] != "combine") return std::nullopt;
  const std::int64_t ranks = cells.whole("ranks");
  const std::int64_t topk = cells.whole("topk");
  const bool is_bytes = cells["dtype"].ends_with("8");
  const std::int64_t token_bytes = cells.whole("hidden") * (is_bytes ? 1 : 2);
  Probe probe{"exchange.cpp", {}, {cells.whole("tokens"), token_bytes, topk}, cells.chip(), 0, static_cast<int>(ranks)};
  const std::string label =
      fmt::format("{} {} {} tokens {} on {}", cells["kernel"], cells["op"], cells["tokens"], cells["dtype"], ranks);
  if (!cells["time_us"].empty())
    return Row{"moe", cells["kernel"], "fused", label, "", cells.positive("time_us") * 1000, probe, {}, true};
  // A steady rate needs fewer tokens than were sent, if only the sending is timed.
  constexpr std::int64_t kTokens = 512;
  probe.arguments[0] = kTokens;
  if (cells["note"].find("Clos") != std::string::npos) probe.system = "950-clos";
  const auto sent = static_cast<double>(kTokens * topk * token_bytes * (ranks - 1)) / static_cast<double>(ranks);
  return Row{"moe", cells["kernel"],   "fused", label, "", sent / cells.positive("bandwidth_gbs"),
             probe, {Stopwatch::Core}, true};
}

}  // namespace tilepod::calibration
