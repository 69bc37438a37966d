// `tilepod bench`.
#pragma once

#include "cli/bench_options.hpp"

namespace tilepod::cli {

/// Returns the exit status. Throws for what the operator refuses.
int run_benchmark(const toolchain::Installation& installation, const BenchPlan& plan, const BenchOptions& options);

}  // namespace tilepod::cli
