// What the probes and tilepod exchange, beyond plain numbers.
#pragma once

#include <cstdint>

namespace tilepod::probes {

enum class Pattern : uint8_t { OnePass, FourPasses, FourPassesByQuarter, AllReadAll, AllReadAllStaggered };

/// What the probe of atomics leaves for each run.
struct AtomicRun {
  double ticks;  // for a round, averaged over the cores
  bool counters_are_right;
};

}  // namespace tilepod::probes
