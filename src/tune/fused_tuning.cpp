#include "tune/fused_tuning.hpp"

#include <fmt/core.h>

#include "report/profile.hpp"
#include "tune/json.hpp"

namespace tilepod::tune {
namespace {

using ops::internal::text_of;

constexpr std::string_view kFusedColumns = "{:<14}{:<14}{:<9}{:>5}{:>12}{:>15}{:>8}{:>13}{:>7}\n";

std::string fused_column_names() {
  return fmt::format(kFusedColumns, "L1", "L0", "swizzle", "chunk", "cube cores", "vector blocks", "pads", "time",
                     "gain");
}

std::string padded_operands(const FusedPlan& plan) {
  return std::string(plan.pads_a ? "A" : "") + (plan.pads_b ? "B" : "");
}

std::string line_of(const FusedCandidate& candidate, const FusedCandidate& start) {
  const FusedPlan& plan = candidate.plan;
  const GemmConfig& gemm = plan.schedule.config;
  return fmt::format(kFusedColumns, text_of(gemm.l1), text_of(gemm.l0), swizzle_text(gemm.swizzle), plan.chunk,
                     gemm.cores, plan.vector_blocks, padded_operands(plan), report::time_text(candidate.time),
                     fmt::format("{:.2f}x", start.time / candidate.time));
}

nlohmann::ordered_json json_of_fused(const FusedCandidate& candidate, const FusedCandidate& start) {
  nlohmann::ordered_json entry = json_of(candidate.plan.schedule);
  entry.update({{"chunk", candidate.plan.chunk},
                {"cube_cores", candidate.plan.schedule.config.cores},
                {"vector_blocks", candidate.plan.vector_blocks},
                {"pads", padded_operands(candidate.plan)},
                {"time_us", candidate.time / 1000},
                {"gain", start.time / candidate.time}});
  return entry;
}

std::string source_for(const FusedCandidate& candidate) {
  const auto [gemm, vector_blocks, chunk] = candidate.config();
  return fmt::format(
      "ops::FusedConfig config;\n{}config.gemm.l1 = {{{}, {}, {}}};\nconfig.gemm.l0 = {{{}, {}, {}}};\n"
      "config.gemm.swizzle = {{{}, {}}};\nconfig.gemm.cores = {};\nconfig.vector_blocks = {};\nconfig.chunk = {};\n",
      gemm.policy == GemmPolicy::Preload ? "config.gemm.policy = ops::GemmPolicy::Preload;\n" : "", gemm.l1.m,
      gemm.l1.n, gemm.l1.k, gemm.l0.m, gemm.l0.n, gemm.l0.k, gemm.swizzle.offset, gemm.swizzle.direction, gemm.cores,
      vector_blocks, chunk);
}

}  // namespace

std::string FusedTuning::text() const {
  std::string text = fmt::format(
      "{} {} {}, A {}, B {}, on {} ranks: times predicted for the {}; {} configurations were timed\n\n{:<13}{}",
      kFusionNames[static_cast<int>(problem.fusion)], problem.shape_text(), types::name_of(problem.type),
      kLayoutNames[static_cast<int>(problem.layout_a)], kLayoutNames[static_cast<int>(problem.layout_b)], problem.ranks,
      problem.chip->name, timed, "", fused_column_names());
  for (std::size_t place = 0; place < best.size(); ++place)
    text += fmt::format("{:<13}{}", place + 1, line_of(best[place], start));
  return text + fmt::format("{:<13}{}\n{}", "the default", line_of(start, start), source_for(best.front()));
}

std::string FusedTuning::header() { return fmt::format("{:<28}{}", "shape, predicted", fused_column_names()); }

std::string FusedTuning::line() const {
  return fmt::format("{:<27} {}", problem.shape_text() + " " + types::name_of(problem.type),
                     line_of(best.front(), start));
}

std::string json_of(const std::vector<FusedTuning>& tunings, bool is_list) {
  const FusedTuning& first = tunings.front();
  nlohmann::ordered_json report = report_head(first.problem);
  report["operator"] = kFusionNames[static_cast<int>(first.problem.fusion)];
  report["ranks"] = first.problem.ranks;
  for (const FusedTuning& tuning : tunings) {
    for (std::size_t place = 0; place < (is_list ? 1 : tuning.best.size()); ++place)
      report["candidates"].push_back(json_of_fused(tuning.best[place], tuning.start));
  }
  if (!is_list) report["baseline"] = json_of_fused(first.start, first.start);
  return report.dump(2) + "\n";
}

}  // namespace tilepod::tune
