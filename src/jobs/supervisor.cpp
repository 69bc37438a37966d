#include "jobs/supervisor.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <optional>
#include <thread>
#include <utility>

#include "fabric/network.hpp"
#include "jobs/process_tree.hpp"
#include "jobs/terminal.hpp"

namespace tilepod::jobs {
namespace {

using namespace std::chrono_literals;
using fabric::Clock;

constexpr auto kTick = 20ms;
/// A rank that fails its own check is usually a moment ahead of others that have something to print.
constexpr auto kPatienceAfterFailure = 1s;
/// The ranks time out by themselves and list their waiters, unless none of them is tilepod's.
constexpr auto kPatienceAfterTimeout = 1500ms;
constexpr auto kTimeToForwardOutput = 60ms;
constexpr auto kPatienceForDebuggedRank = 5s;
constexpr auto kTimeToCleanUp = 1s;

fabric::Doorbell* bell = nullptr;
volatile std::sig_atomic_t interruption = 0;

void on_signal(int signal) {
  if (signal != SIGCHLD) interruption = signal;
  if (bell != nullptr) bell->ring();
}

void catch_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD}) {
    if (std::signal(signal, on_signal) == SIG_IGN && signal == SIGHUP) std::signal(signal, SIG_IGN);  // under nohup
  }
}

class Supervisor {
 public:
  Supervisor(fabric::Job& job, const JobCommand& command, events::Observer* observer)
      : job_(job), command_(command), observer_(observer) {}

  int run() {
    bell = &job_->launcher_bell;
    catch_signals();
    job_.become_supervisor();
    job_->ranks_kept = command_.kept_ranks;
    job_->launcher_stops_ranks = command_.kept_ranks > 0 || command_.debugging.rank;
    job_->supervisor = getpid();
    job_->debugged_rank_plus_one = command_.debugging.rank.value_or(-1) + 1;
    job_->debugger_comes_first = !command_.debugging.breakpoints.empty();
    job_->started = Clock::now();
    command_.spans_hosts ? unsetenv(fabric::kJobVariable)
                         : setenv(fabric::kJobVariable, job_.name().to_text().c_str(), 1);
    setenv(fabric::kJobHostVariable, fabric::host_identity().c_str(), 1);
    observer_ != nullptr ? setenv(fabric::kObservedVariable, "1", 1) : unsetenv(fabric::kObservedVariable);
    job_->is_checked ? setenv(fabric::kCheckedVariable, "1", 1) : unsetenv(fabric::kCheckedVariable);
    // A launcher must stay until the ranks are gone.
    child_ = start_child(command_.words, SIGTERM, command_.kept_ranks > 0 ? CtrlC::Blocked : CtrlC::Delivered);
    while (true) {
      const std::uint32_t rings = bell->rings();
      const bool has_ended = child_has_ended();
      if (observer_ != nullptr) observer_->serve();
      if (const std::optional<int> status = verdict(has_ended)) return *status;
      bell->sleep(rings, Clock::now() + kTick);
    }
  }

 private:
  bool child_has_ended() {
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == child_) child_status_ = status;
    }
    return child_status_.has_value();
  }

  /// Faults that were raised as exceptions in Python. A checked job has them among its findings instead.
  bool has_raised_faults() const { return job_->raised_faults > 0 && !job_->is_checked; }

  std::optional<int> verdict(bool has_ended) {
    if (interruption != 0) end_as_interrupted();
    if (job_->debugger_comes_first && job_->debugged_process != 0 && !std::exchange(has_debugged_, true)) {
      const Clock::time_point began = Clock::now();
      command_.debugging.attach_to(job_->debugged_process);
      job_->debugger_has_left = true;
      job_->started += Clock::now() - began;
      interruption = 0;  // Ctrl-C was meant for gdb
      return std::nullopt;
    }
    if (job_->launcher_stops_ranks && job_->stop_status != fabric::kClean) {
      if (!command_.debugging.rank || has_debugged_) return stop(job_->stop_status, job_->stop_message.str());
      print_report(job_->stop_message.str());
      run_debugger();
      return stop(job_->stop_status, "");
    }
    const int skipper = job_->rank_that_skipped_mpi_plus_one - 1;  // read first, since it may also have failed
    if (const int rank = job_->first_failed_rank_plus_one - 1; rank >= 0)
      return verdict_on_failed_rank(rank, has_ended);
    if (skipper >= 0 && std::ranges::any_of(job_->has_entered_mpi, std::identity{})) {
      return stop(fabric::kFoundError,
                  fmt::format("tilepod: deadlock: rank {} has exited without MPI_Init, in which others wait for it\n",
                              skipper));
    }
    if (has_ended) return verdict_on_command(*child_status_);
    const std::chrono::duration<double> limit(job_->timeout_seconds);
    const bool ranks_time_out = job_.live_members() > 0 || command_.spans_hosts;
    if (limit > 0s && Clock::now() - job_->started >
                          limit + (ranks_time_out ? kPatienceAfterTimeout : 0ms) * (command_.spans_hosts ? 4 : 1)) {
      const bool was_reported = job_->has_timed_out.exchange(true) || job_->worst_status == fabric::kFoundError;
      return stop(fabric::kFoundError,
                  was_reported
                      ? ""
                      : fmt::format("tilepod: timeout: the program has not finished after {} s\n", limit.count()));
    }
    return std::nullopt;
  }

  std::optional<int> verdict_on_failed_rank(int rank, bool has_ended) {
    const int status = job_->rank_wait_statuses[rank];
    failed_at_ = std::min(failed_at_, Clock::now());
    const bool all_ended = job_->ranks_ended == command_.kept_ranks;
    if (!has_ended && WIFEXITED(status) && Clock::now() - failed_at_ < kPatienceAfterFailure) return std::nullopt;
    return stop(std::max<int>(job_->worst_status, has_raised_faults() ? fabric::kFoundError : fabric::kProgramFailed),
                fmt::format("tilepod: rank {} {}{}\n", rank, describe_ending(status),
                            all_ended ? "" : "; the other ranks are stopped"));
  }

  int verdict_on_command(int status) {
    if (job_->worst_status != fabric::kClean) return stop(job_->worst_status, "");
    if (const int faults = job_->raised_faults; has_raised_faults()) {
      return stop(fabric::kFoundError,
                  fmt::format("tilepod: error: kernels failed or deadlocked, which raised {} exception{} in Python\n",
                              faults, faults == 1 ? "" : "s"));
    }
    if (const fabric::Member* member = status == 0 ? job_.member_that_dropped_kernels() : nullptr) {
      return stop(fabric::kFoundError,
                  fmt::format("tilepod: error: rank {} ended by _exit or a signal before its kernels had finished\n",
                              member->rank));
    }
    if (status == 0 && observer_ != nullptr) observer_->finish();
    if (status == 0) return fabric::kClean;
    // A keeper ends with 1 if its rank fails, so a greater status is that with which tilepod has stopped the job.
    const int code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    if (command_.spans_hosts && code >= fabric::kProgramFailed && code <= fabric::kFoundError) return stop(code, "");
    const char* subject = command_.kept_ranks > 0 || command_.spans_hosts ? "the launcher" : "the program";
    return stop(fabric::kProgramFailed, fmt::format("tilepod: {} {}\n", subject, describe_ending(status)));
  }

  int stop(int status, const std::string& message) {
    job_->watchdog_bell.ring();
    if (!child_status_) std::this_thread::sleep_for(kTimeToForwardOutput);
    end_everything();
    print_report(message);
    if (!message.empty())
      job_->stop_message.assign(job_->raised_faults > 0 ? job_->stop_message.str() + message : message);
    return status;
  }

  void run_debugger() {
    const Clock::time_point deadline = Clock::now() + kPatienceForDebuggedRank;
    while (job_->debugged_process == 0 && Clock::now() < deadline) std::this_thread::sleep_for(1ms);
    if (job_->debugged_process == 0)
      return fmt::print(stderr, "tilepod: rank {} has ended, so gdb has nothing to show\n", *command_.debugging.rank);
    command_.debugging.attach_to(job_->debugged_process);
  }

  void end_everything() {
    if (command_.cleans_up && !child_has_ended()) {
      command_.kept_ranks > 0 ? void(kill(child_, SIGTERM)) : void(signal_descendants(SIGTERM));
      const Clock::time_point deadline = Clock::now() + kTimeToCleanUp;
      while (!child_has_ended() && Clock::now() < deadline) std::this_thread::sleep_for(1ms);
    }
    kill_descendants();
    if (observer_ != nullptr) observer_->finish();
  }

  /// A shell stops its script only if the command itself died of the signal.
  [[noreturn]] void end_as_interrupted() {
    const int signal = interruption;
    end_everything();
    command_.before_dying();
    std::signal(signal, SIG_DFL);
    std::raise(signal);
    std::_Exit(fabric::kProgramFailed);
  }

  fabric::Job& job_;
  const JobCommand& command_;
  events::Observer* observer_;
  bool has_debugged_ = false;
  pid_t child_ = 0;
  std::optional<int> child_status_;
  Clock::time_point failed_at_ = fabric::kNever;
};

}  // namespace

int supervise(fabric::Job& job, const JobCommand& command, events::Observer* observer) {
  const int status = Supervisor(job, command, observer).run();
  bell = nullptr;
  return status;
}

}  // namespace tilepod::jobs
