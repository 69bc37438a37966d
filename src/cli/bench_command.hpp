// `tilepod bench`.
#pragma once

#include "cli/bench_options.hpp"
#include "tilepod/ops/gemm/schedule.hpp"

namespace tilepod::cli {

/// Returns the exit status. Throws for what the operator refuses.
int run_benchmark(const toolchain::Installation& installation, const BenchPlan& plan, const BenchOptions& options);

/// Runs one product of the library's GEMM and compares it with the reference, in silence. Returns the exit status.
int verify_gemm(const toolchain::Installation& installation, const std::string& chip, const std::string& type,
                const ops::GemmSchedule& schedule);

}  // namespace tilepod::cli
