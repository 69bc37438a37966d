// Ending the job, with one message, from any thread of any rank.
#pragma once

#include <optional>
#include <string>

#include "events/fault.hpp"
#include "fabric/job.hpp"

namespace tilepod::device {

/// Stops every rank. If another has begun to, its message stands. `own_status` is for a program that has chosen
/// the status that it, or MPI's launcher, exits with.
[[noreturn]] void stop_job(fabric::ExitStatus status, const std::string& message, std::optional<int> own_status = {});
/// The same, for a caller that has won `Job::claim_stop`.
[[noreturn]] void finish_stop(fabric::ExitStatus status, const std::string& message,
                              std::optional<int> own_status = {});
/// Ends this process once another has stopped the job.
[[noreturn]] void follow_stop(int status);
/// For failures before there is a job.
[[noreturn]] void exit_alone(fabric::ExitStatus status, const std::string& cause);

/// MPI's launchers report the status that they are told through MPI_Abort; otherwise, that of the ranks they kill.
void set_abort_function(void (*abort)(int status));

/// For a process that exits. MPI's launchers kill the other ranks, MPICH's without a word, once one has gone without
/// MPI_Finalize. So such a rank says that it has failed, or else stays until the others have ended.
void leave_job(int exit_status);

/// A cause starts with its kind, unless it is a broken rule of an instruction.
events::Fault fault_of(std::string_view cause);

void print_to_stderr(const std::string& text);

}  // namespace tilepod::device
