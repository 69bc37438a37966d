// The thread that notices when a job is stuck, late or has lost a rank.
#pragma once

namespace tilepod::device {

class Pod;

void start_watchdog(Pod& pod);

}  // namespace tilepod::device
