// Ending the job, with one message, from any thread of any rank.
#pragma once

#include <optional>
#include <string>

#include "runtime/supervision.hpp"

namespace tilepod::supervise {

/// As runtime::stop_job, for a caller that has won `Job::claim_stop`.
[[noreturn]] void finish_stop(fabric::ExitStatus status, const std::string& message,
                              std::optional<int> own_status = {});
/// Ends this process once another has stopped the job.
[[noreturn]] void follow_stop(int status);

/// MPI's launchers report the status that they are told through MPI_Abort; otherwise, that of the ranks they kill.
void set_abort_function(void (*abort)(int status));

/// For a process that exits. MPI's launchers kill the other ranks, MPICH's without a word, once one has gone without
/// MPI_Finalize. So such a rank says that it has failed, or else stays until the others have ended.
void leave_job(int exit_status);

}  // namespace tilepod::supervise
