#include "cli/bench_command.hpp"

#include <fmt/core.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "cli/report_file.hpp"
#include "jobs/probes.hpp"
#include "jobs/profile.hpp"
#include "toolchain/files.hpp"
#include "toolchain/process.hpp"
#include "toolchain/usage_error.hpp"

namespace tilepod::cli {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr int kBenchSchema = 1;

const char* source_of(bench::Subject subject) {
  if (bench::is_collective(subject)) return "collectives.cpp";
  if (bench::is_fused(subject)) return "fused.cpp";
  if (bench::is_moe(subject)) return "moe.cpp";
  if (subject == bench::Subject::AllToAllV) return "all_to_all_v.cpp";
  if (subject == bench::Subject::GroupedGemm) return "grouped_gemm.cpp";
  return subject == bench::Subject::Gemm ? "gemm.cpp" : "transfers.cpp";
}

/// Untouched pages cost nothing, so this is generous.
std::int64_t window_megabytes(const BenchPlan& plan) {
  constexpr std::int64_t kSpareMegabytes = 200;
  constexpr std::int64_t kMostMegabytes = 1 << 16;
  const bench::Request& request = plan.request;
  const ops::GemmProblem& problem = request.problem;
  const ops::MoeProblem& moe = request.moe;
  const std::int64_t elements =
      std::max(problem.m * std::max(problem.n, problem.k), (moe.tokens + 8) * (moe.hidden + 512) * plan.ranks);
  const std::int64_t bytes = std::max<std::int64_t>(request.sizes[request.size_count - 1], sizeof(float) * elements);
  return std::min(kSpareMegabytes + 3 * (bytes >> 20), kMostMegabytes);
}

Json json_of(const bench::Measurement& measurement) {
  return {{"time_us", measurement.microseconds},
          {"algbw", measurement.algorithm_bandwidth},
          {"busbw", measurement.bus_bandwidth},
          {"wrong", measurement.wrong < 0 ? Json() : Json(measurement.wrong)}};
}

std::string report_of(const BenchPlan& plan, const std::string& records, bool is_predicted, report::Status status) {
  Json rows = Json::array();
  for (std::size_t at = 0; at + sizeof(bench::Row) <= records.size(); at += sizeof(bench::Row)) {
    bench::Row row{};
    std::memcpy(&row, &records[at], sizeof row);
    Json& entry = rows.emplace_back(Json{{"bytes", row.bytes}, {"count", row.count}});
    entry.update(json_of(row.out_of_place));
    if (bench::is_collective(plan.request.subject)) entry["in_place"] = json_of(row.in_place);
    if (bench::is_product(plan.request.subject)) entry["gflops"] = row.gflops;
  }
  const Json report = {{"schema", kBenchSchema},
                       {"operator", plan.name},
                       {"status", name_of(status)},
                       {"ranks", plan.ranks},
                       {"type", plan.request.type_name},
                       {"clock", is_predicted ? "predicted" : "cpu"},
                       {"rows", rows}};
  return report.dump(2) + "\n";
}

}  // namespace

int run_benchmark(const toolchain::Installation& installation, const BenchPlan& plan, const BenchOptions& options) {
  const ReportFile json("--json", options.json, ReportKind::Benchmark, jobs::inputs_of(options.run));
  jobs::RunOptions run = options.run;
  run.ranks = plan.ranks;
  const fs::path program = jobs::build_shipped(installation, fs::path("bench") / source_of(plan.request.subject),
                                               {"-DBENCH_ELEMENT=" + plan.element}, run);

  toolchain::ScratchFolder scratch;
  const fs::path request = scratch.new_file("request");
  const fs::path rows = scratch.new_file("rows");
  toolchain::write_file(request, {reinterpret_cast<const char*>(&plan.request), sizeof plan.request});
  run.command = {program, request, rows};
  setenv("HCCL_BUFFSIZE", std::to_string(window_megabytes(plan)).c_str(), 0);
  const chip::Chip* chip = jobs::chosen_chip(run);
  if (!plan.request.only_checks) {
    fmt::print("# {}: ranks {}, warm-up launches {}, timed launches {}\n# The times are {}.\n", plan.name, plan.ranks,
               options.warm_ups, options.iterations,
               options.predicts ? "predicted for the " + (chip != nullptr ? chip->name : chip::kChipNames.front())
                                : "this CPU's, not the chip's");
  }
  std::fflush(stdout);
  // Nothing reads the data if nothing is checked.
  run.skips_data = !plan.request.checks;
  const int status = options.predicts ? jobs::predict_program(installation, run) : jobs::run_program(installation, run);

  json.write(report_of(plan, fs::exists(rows) ? toolchain::read_file(rows) : "", options.predicts,
                       status == fabric::kClean ? report::Status::Clean : report::Status::Failed));
  if (const fs::path refusal = rows.string() + ".refusal"; fs::exists(refusal)) {
    throw toolchain::UsageError(toolchain::read_file(refusal));
  }
  return status;
}

int verify_product(const toolchain::Installation& installation, BenchOptions options, const ops::GemmProblem& problem,
                   const ops::FusedConfig& config) {
  options.blocks = config.vector_blocks;
  options.chunk = config.chunk;
  options.warm_ups = options.iterations = 0;
  BenchPlan plan = plan_of(options);
  plan.request.only_checks = true;
  plan.request.problem = problem;
  plan.request.gemm = config.gemm;
  return run_benchmark(installation, plan, options);
}

}  // namespace tilepod::cli
