// Builds and runs the programs of share/tilepod/probes.
#pragma once

#include "calibration/recording.hpp"
#include "calibration/rows.hpp"
#include "jobs/run.hpp"

namespace tilepod::jobs {

/// Builds a source of share/tilepod for the chip of `run`, once for all working folders.
std::filesystem::path build_shipped(const toolchain::Installation& installation, const std::filesystem::path& source,
                                    const toolchain::Arguments& flags, const RunOptions& run);

RunOptions options_for(const toolchain::Installation& installation, const calibration::Probe& probe);

/// Runs it once in modelled time, for all the stopwatches. Throws UsageError if it fails.
std::vector<calibration::Recording> record(const toolchain::Installation& installation, const calibration::Probe& probe,
                                           const std::vector<calibration::Stopwatch>& stopwatches);

}  // namespace tilepod::jobs
