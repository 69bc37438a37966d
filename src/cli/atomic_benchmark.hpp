// `tilepod bench atomic`.
#pragma once

#include "cli/bench_options.hpp"

namespace tilepod::cli {

/// Returns the exit status. Throws UsageError, also for a flag that does not apply.
int run_atomic_benchmark(const toolchain::Installation& installation, const CLI::App& command,
                         const BenchOptions& options);

}  // namespace tilepod::cli
