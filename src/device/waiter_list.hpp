// The list of who waits for what, across the job.
#pragma once

#include "device/scheduler.hpp"

namespace tilepod::device {

/// Writes this process's part, if another has asked for it.
void answer_list_request(Scheduler& scheduler);

/// Asks every member for its part, and joins them in the order of the ranks.
std::string list_job(Scheduler& scheduler);

}  // namespace tilepod::device
