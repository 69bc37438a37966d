// The list of who waits for what, across the job.
#pragma once

#include "runtime/scheduler.hpp"

namespace tilepod::supervise {

/// Writes this process's part, if another has asked for it.
void answer_list_request(runtime::Scheduler& scheduler);

/// Asks every member for its part, and joins the parts into one text.
std::string list_job(runtime::Scheduler& scheduler);

}  // namespace tilepod::supervise
