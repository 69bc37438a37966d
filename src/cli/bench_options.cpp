#include "cli/bench_options.hpp"

#include <fmt/format.h>

#include <regex>

#include "cli/flag_values.hpp"
#include "cli/job_options.hpp"
#include "tilepod/ops/parts/peers.hpp"
#include "toolchain/usage_error.hpp"
#include "tune/problem.hpp"

namespace tilepod::cli {
namespace {

using bench::Subject;
using toolchain::UsageError;
using types::Type;

constexpr std::int64_t kMostBenchBytes = std::int64_t{1} << 31;
constexpr int kMostIterations = 1'000'000'000;
constexpr std::int64_t kDefaultExtent = 1024;

// Each in the order of its enumeration.
const Names kSubjects = {"allreduce",     "reducescatter", "allgather",    "alltoall",       "broadcast",
                         "reduce",        "put",           "get",          "alltoallv",      "moe_dispatch",
                         "moe_combine",   "gemm",          "grouped_gemm", "gemm_allreduce", "gemm_reducescatter",
                         "allgather_gemm"};
const Names kReductions = {"sum", "max", "min"};
const Names kAlgorithms = {"auto", "ring", "mesh-atomic", "mesh-reduce", "one-shot", "built-in", "two-shot", "tiered"};
const Names kForms = {"auto", "latency", "throughput"};
const Names kMethods = {"single", "pingpong", "async"};
const Names kModes = {"compute", "communication", "sequential", "overlapped"};

std::int64_t bytes_of(const char* flag, const std::string& given, std::int64_t otherwise) {
  if (given.empty()) return otherwise;
  std::smatch parts;
  if (std::regex_match(given, parts, std::regex(R"((\d{1,12}(?:\.\d{1,12})?)([kmg]?)(?:i?b)?)", std::regex::icase))) {
    const auto power = static_cast<int>(std::string(" kmg").find(CLI::detail::to_lower(parts[2])));
    const double bytes = std::ldexp(std::stod(parts[1]), 10 * power);
    if (bytes <= kMostBenchBytes) return static_cast<std::int64_t>(bytes);
  }
  throw UsageError(fmt::format("{} is '{}', but must be a size such as 8, 64K or 128M, up to 2G", flag, given));
}

void refuse_idle_flags(const CLI::App& command, Subject subject) {
  const bool is_product = bench::is_product(subject);
  const bool sweeps = command.count("--shape") == 0;
  const std::vector<std::pair<Names, bool>> flags = {
      {{"--op"}, subject == Subject::AllReduce || subject == Subject::ReduceScatter || subject == Subject::Reduce},
      {{"--root"}, subject == Subject::Broadcast || subject == Subject::Reduce},
      {{"--algorithm", "--ranks-per-server"}, bench::is_collective(subject) && subject != Subject::AllToAll},
      {{"--memory"}, bench::is_collective(subject) || subject == Subject::AllToAllV},
      {{"--blocks"}, !is_product || bench::is_fused(subject)},
      {{"--tokens", "--hidden", "--topk", "--experts", "--form"}, bench::is_moe(subject)},
      {{"--minbytes", "--maxbytes", "--stepfactor", "--stepbytes"}, !bench::is_moe(subject)},
      {{"--groups"}, subject == Subject::GroupedGemm},
      {{"--layout-a"}, is_product && subject != Subject::GroupedGemm},
      {{"--method"}, subject == Subject::Put || subject == Subject::Get},
      {{"--mode", "--chunk"}, bench::is_fused(subject)},
      {{"--family", "--split-k"}, subject == Subject::Gemm},
      {{"--shape", "--layout-b", "--policy", "--l1", "--l0", "--swizzle", "--cores"}, is_product}};
  for (const auto& [names, applies] : flags) {
    for (const std::string& name : names) {
      if (!applies && command.count(name) > 0)
        throw UsageError(fmt::format("{} does not apply to {}", name, kSubjects[static_cast<int>(subject)]));
    }
  }
  if (!sweeps && command.count("-b") + command.count("-e") + command.count("-f") + command.count("-i") > 0) {
    throw UsageError("--shape fixes the size, so -b, -e, -f and -i do not apply");
  }
}

Type element_for(Subject subject, const std::string& given) {
  const bool is_product = bench::is_product(subject);
  if (given.empty()) return is_product ? Type::F16 : bench::is_moe(subject) ? Type::Bf16 : Type::F32;
  std::vector<Type> allowed = {Type::F16, Type::Bf16, Type::F32};
  if (subject != Subject::MoeCombine) allowed.push_back(is_product || bench::is_moe(subject) ? Type::I8 : Type::I32);
  return types::type_named("the type of " + kSubjects[static_cast<int>(subject)], given, allowed);
}

void list_sizes(const BenchOptions& options, bench::Request& request) {
  const bool is_product = bench::is_product(request.subject);
  const std::int64_t usual_most = is_product ? 2 * kDefaultExtent * kDefaultExtent : 32 << 20;
  const std::int64_t given_least = bytes_of("-b", options.least_size, 0);
  const std::int64_t most = bytes_of("-e", options.most_size, std::max(usual_most, given_least));
  const std::int64_t least = bytes_of("-b", options.least_size, is_product ? most : std::min<std::int64_t>(8, most));
  const std::int64_t step = bytes_of("-i", options.size_step, 0);
  if (least > most) throw UsageError(fmt::format("-b is {} bytes, which is more than the {} of -e", least, most));
  for (std::int64_t size = least; size <= most;
       size = step > 0 ? size + step : std::max(size * options.size_factor, size + 1)) {
    if (request.size_count == bench::Request::kMostSizes) {
      throw UsageError(fmt::format("the sweep from {} to {} bytes has over {} sizes", least, most, request.size_count));
    }
    request.sizes[request.size_count++] = size;
  }
}

void describe_product(const BenchOptions& options, bench::Request& request) {
  const ops::TileShape shape = tile_of("--shape", options.shape);
  const bool is_given = !options.shape.empty();
  request.problem = {shape.m, is_given ? shape.n : kDefaultExtent, is_given ? shape.k : kDefaultExtent,
                     choice_of<ops::MatrixLayout>("--layout-a", options.layout_a, {"row", "col"}),
                     choice_of<ops::MatrixLayout>("--layout-b", options.layout_b, tune::kLayoutNames)};
  if (is_given) ops::internal::check_problem(request.problem);
  request.gemm = {choice_of<ops::GemmFamily>("--family", options.family, tune::kFamilyNames),
                  choice_of<ops::GemmPolicy>("--policy", options.policy, tune::kPolicyNames),
                  tile_of("--l1", options.l1),
                  tile_of("--l0", options.l0),
                  swizzle_of(options.swizzle),
                  options.split_k,
                  options.cores};
}

void describe_moe(const BenchOptions& options, int ranks, bench::Request& request) {
  constexpr std::int64_t kUsualExperts = 256;
  ops::MoeProblem& problem = request.moe = options.moe;
  if (problem.experts == 0) problem.experts = ops::round_up(kUsualExperts, ranks);
  ops::internal::check_moe_problem(problem, ranks);
  if (problem.topk > problem.experts)
    throw UsageError(fmt::format("--topk is {}, but there are only {} experts", problem.topk, problem.experts));
  request.form = choice_of<ops::MoeForm>("--form", options.form, kForms);
  request.size_count = 1;
}

}  // namespace

CLI::App& add_bench_command(CLI::App& app, BenchOptions& options) {
  CLI::App& command = *app.add_subcommand("bench", "Time an operator, with the flags of nccl-tests");
  command.add_option("OP", options.subject, listed(kSubjects) + ", or atomic")->required();
  command.add_option("-g,--ngpus,--ranks", options.run.ranks, "Ranks; 8, but 2 for put and get and 1 for the GEMMs")
      ->check(CLI::Range(1, ops::kMaxRanks));
  command.add_option("-b,--minbytes", options.least_size, "The smallest size; 8, or for a product the largest");
  command.add_option("-e,--maxbytes", options.most_size, "The largest size; 32M, or for a product 2M");
  CLI::Option* factor = command.add_option("-f,--stepfactor", options.size_factor, "From one size to the next; 2")
                            ->check(CLI::Range(2, 1 << 20));
  command.add_option("-i,--stepbytes", options.size_step, "Add this to each size instead")->excludes(factor);
  command.add_option("-n,--iters", options.iterations, "Timed launches; 20")->check(CLI::Range(1, kMostIterations));
  command.add_option("-w,--warmup_iters", options.warm_ups, "Launches before those; 1")
      ->check(CLI::Range(0, kMostIterations));
  command.add_option("-c,--check", options.checks, "0 skips the count of wrong elements")->check(CLI::Range(0, 1));
  command.add_option("-z,--blocking", options.is_blocking, "1 synchronises after each launch");
  command.add_option("-d,--datatype,--dtype", options.type,
                     "f16, bf16, f32, and i32 or for a product and moe_dispatch i8");
  command.add_option("-o,--op", options.reduction, listed(kReductions));
  command.add_option("-r,--root", options.root, "The root of broadcast and reduce");
  command.add_option("-T,--timeout", options.run.timeout_seconds, "Stop after this many seconds")
      ->check(CLI::Range(0.0, jobs::kLongestTimeoutSeconds));
  command.add_option("-J,--json", options.json, "Also write the rows to this file");
  command.add_flag("--predict", options.predicts,
                   "Give the times that the model predicts for the chip, not this CPU's");
  command.add_option("--chip", options.run.chip, "As for run");
  add_system_option(command, options.run.system)->needs("--predict");
  command.add_option("--blocks", options.blocks, "Vector blocks; for atomic, one count of cores")
      ->check(CLI::Range(1, ops::internal::kMaxBlocks));
  command.add_option("--algorithm", options.algorithm,
                     "Of allreduce: " + listed(kAlgorithms) + ". The others have two-shot and tiered");
  command.add_option("--ranks-per-server", options.ranks_per_server, "For tiered; the system's")
      ->check(CLI::Range(1, ops::kMaxRanks));
  command.add_option("--memory", options.memory, "Where a collective's buffers lie: window, device");
  command.add_option("--method", options.method, "Of put and get: single, pingpong (default), async");
  command.add_option("--mode", options.mode, "Of a fused operator: " + listed(kModes) + " (default)");
  command.add_option("--chunk", options.chunk, "Of a fused operator: the waves, or panels of K, for each signal")
      ->check(CLI::PositiveNumber);
  command.add_option("--tokens", options.moe.tokens, "Of MoE, on each rank; 128");
  command.add_option("--hidden", options.moe.hidden, "7168");
  command.add_option("--topk", options.moe.topk, "8");
  command.add_option("--experts", options.moe.experts, "On all ranks together; 256")->check(CLI::PositiveNumber);
  command.add_option("--form", options.form, "Of MoE: " + listed(kForms));
  command.add_option("--groups", options.groups, "Of grouped_gemm, which share M unevenly; 8")
      ->check(CLI::Range(1, 4096));
  command.add_option("--shape", options.shape,
                     "MxNxK; without it N and K are 1024, and the size is that of the product");
  command.add_option("--layout-a", options.layout_a, "row, col");
  command.add_option("--layout-b", options.layout_b, listed(tune::kLayoutNames));
  command.add_option("--family", options.family, listed(tune::kFamilyNames));
  command.add_option("--policy", options.policy, listed(tune::kPolicyNames));
  command.add_option("--l1", options.l1, "The L1 tile, MxNxK");
  command.add_option("--l0", options.l0, "The L0 tile, MxNxK");
  command.add_option("--swizzle", options.swizzle, "OFFSETxDIRECTION");
  command.add_option("--cores", options.cores, "Cube cores")->check(CLI::PositiveNumber);
  command.add_option("--split-k", options.split_k, "The slices of K in the family splitk");
  return command;
}

BenchPlan plan_of(const BenchOptions& options) {
  const auto subject = choice_of<Subject>("the operator", options.subject, kSubjects);
  const Type element = element_for(subject, options.type);
  const int usual_ranks = bench::is_product(subject) && !bench::is_fused(subject) ? 1
                          : subject == Subject::Put || subject == Subject::Get    ? 2
                                                                                  : 8;
  BenchPlan plan{{},
                 kSubjects[static_cast<int>(subject)],
                 options.run.ranks > 0 ? options.run.ranks : usual_ranks,
                 types::cpp_name_of(element)};

  bench::Request& request = plan.request;
  request.subject = subject;
  request.warm_ups = options.warm_ups;
  request.iterations = options.iterations;
  request.checks = options.checks != 0;
  request.is_blocking = options.is_blocking;
  request.is_in_window = choice_of("--memory", options.memory, {"window", "device"}) == 0;
  request.root = options.root;
  request.blocks = options.blocks;
  request.chunk = options.chunk;
  request.ranks_per_server = options.ranks_per_server;
  request.groups = options.groups;
  request.reduction = choice_of("-o", options.reduction, kReductions);
  request.algorithm = choice_of("--algorithm", options.algorithm, kAlgorithms);
  request.mode = choice_of("--mode", options.mode, kModes);
  request.method = choice_of<bench::Method>("--method", options.method, kMethods);
  const bool reduces = plan.name.find("reduce") != std::string::npos;
  (reduces ? kReductions[request.reduction] : "none").copy(request.reduction_name, sizeof request.reduction_name - 1);
  types::long_name_of(element).copy(request.type_name, sizeof request.type_name - 1);
  bench::is_moe(subject) ? describe_moe(options, plan.ranks, request) : list_sizes(options, request);
  describe_product(options, request);
  return plan;
}

BenchPlan plan_of(const CLI::App& command, const BenchOptions& options) {
  refuse_idle_flags(command, choice_of<Subject>("the operator", options.subject, kSubjects));
  return plan_of(options);
}

}  // namespace tilepod::cli
