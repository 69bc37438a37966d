// The thread that notices when a job is stuck, late or has lost a rank.
#pragma once

#include "runtime/pod.hpp"

namespace tilepod::supervise {

void start_watchdog(runtime::Pod& pod);

}  // namespace tilepod::supervise
