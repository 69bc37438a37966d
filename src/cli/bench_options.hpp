// The flags of `tilepod bench`, and the request that they make.
#pragma once

#include <CLI/CLI.hpp>

#include "../../share/tilepod/bench/protocol.hpp"
#include "jobs/run.hpp"

namespace tilepod::cli {

struct BenchOptions {
  std::string subject;
  jobs::RunOptions run;
  std::string json;
  std::string least_size;
  std::string most_size;
  std::string size_step;
  int size_factor = 2;
  int warm_ups = 1;
  int iterations = 20;
  int checks = 1;
  bool is_blocking = false;
  bool predicts = false;
  std::string type;
  std::string reduction = "sum";
  int root = 0;
  int blocks = 0;
  int chunk = 0;
  int ranks_per_server = 0;
  int groups = 8;
  ops::MoeProblem moe{.tokens = 128, .hidden = 7168, .topk = 8, .experts = 0};
  std::string form = "auto";
  std::string algorithm = "auto";
  std::string memory = "window";
  std::string method = "pingpong";
  std::string mode = "overlapped";
  std::string shape;
  std::string layout_a = "row";
  std::string layout_b = "row";
  std::string family = "basic";
  std::string policy = "pingpong";
  std::string l1;
  std::string l0;
  std::string swizzle;
  int split_k = 0;
  int cores = 0;
};

struct BenchPlan {
  bench::Request request;
  std::string name;
  int ranks;
  std::string element;  // as C++ spells it
};

CLI::App& add_bench_command(CLI::App& app, BenchOptions& options);

/// Throws UsageError.
BenchPlan plan_of(const BenchOptions& options);
/// The same, also for a flag that the operator would ignore.
BenchPlan plan_of(const CLI::App& command, const BenchOptions& options);

}  // namespace tilepod::cli
