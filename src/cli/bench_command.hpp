// `tilepod bench`.
#pragma once

#include "cli/bench_options.hpp"
#include "tilepod/ops/fused/plan.hpp"

namespace tilepod::cli {

/// Returns the exit status. Throws for what the operator refuses.
int run_benchmark(const toolchain::Installation& installation, const BenchPlan& plan, const BenchOptions& options);

/// Runs the options' operator once and compares it with the reference, in silence. Returns the exit status.
int verify_product(const toolchain::Installation& installation, BenchOptions options, const ops::GemmProblem& problem,
                   const ops::FusedConfig& config);

}  // namespace tilepod::cli
