#include "supervise/stop.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <thread>

#include "runtime/pod.hpp"
#include "supervise/debugger.hpp"
#include "supervise/other_hosts.hpp"

namespace tilepod::supervise {
namespace {

using namespace std::chrono_literals;

std::atomic<void (*)(int)> abort_function = nullptr;

/// What the program has printed so far is often the best clue. A stream that a crashed thread holds is skipped.
void flush_output() {
  if (ftrylockfile(stdout) != 0) return;
  std::fflush(stdout);
  funlockfile(stdout);
}

[[noreturn]] void wait_for_the_end() {
  while (true) std::this_thread::sleep_for(1h);
}

/// Whether a `tilepod run` has taken the failure over, so that it is told once and keeps its status.
bool leave_to_supervisor(fabric::ExitStatus status, const std::string& message) try {
  const std::optional<fabric::SharedName> name = runtime::supervised_job();
  if (!name) return false;
  const fabric::Job job(*name);
  if (!job.claim_stop()) {
    while (job->launcher_stops_ranks && job->stop_status == fabric::kClean) std::this_thread::sleep_for(1ms);
    return job->launcher_stops_ranks;
  }
  job.stop(status, message);
  return job->launcher_stops_ranks;
} catch (const std::system_error&) {
  return false;
}

}  // namespace

void set_abort_function(void (*abort)(int status)) { abort_function = abort; }

void finish_stop(fabric::ExitStatus status, const std::string& message, std::optional<int> own_status) {
  const fabric::Job& job = runtime::Pod::get().scheduler().job();
  flush_output();
  if (job->launcher_stops_ranks) {
    job.stop(status, message);
    offer_to_debugger();
    wait_for_the_end();
  }
  runtime::print_to_stderr(message);
  job.stop(status, message);
  OtherHosts* others = other_hosts();
  if (others != nullptr) {
    others->announce_stop(status);
    // The launcher may lie beyond a cut link, and never answer.
    runtime::Pod::get().scheduler().start_thread("tilepod-exit", [status] {
      std::this_thread::sleep_for(3s);
      _exit(status);
    });
  }
  const auto abort = abort_function.load();
  if (abort != nullptr || others != nullptr)
    std::this_thread::sleep_for(50ms);  // MPI's launcher drops the output that it has not forwarded
  if (abort != nullptr) abort(own_status.value_or(status));
  _exit(own_status.value_or(status));
}

void follow_stop(int status) {
  flush_output();
  if (runtime::Pod::get().scheduler().job()->debugged_rank_plus_one != 0) {
    std::this_thread::sleep_for(100ms);  // a thread that is at fault goes first
    offer_to_debugger();
    wait_for_the_end();
  }
  // Whichever launcher there is ends this process. Leaving first would make it report a crash.
  if (runtime::Pod::get().scheduler().job()->launcher_stops_ranks || abort_function != nullptr)
    std::this_thread::sleep_for(1s);
  _exit(status);
}

void leave_job(int exit_status) {
  runtime::Pod& pod = runtime::Pod::get();
  fabric::Job& job = pod.scheduler().job();
  flush_output();  // once all have left, the launcher may kill this process
  job.leave(pod.scheduler().slot());
  OtherHosts* others = other_hosts();
  if (others != nullptr && (exit_status == 0 || abort_function == nullptr)) return others->leave(exit_status == 0);
  if (abort_function == nullptr || job->launcher_stops_ranks || (job.live_members() == 0 && others == nullptr)) return;
  if (exit_status == 0) {
    while (job.live_members() > 0) std::this_thread::sleep_for(10ms);
  } else if (job.claim_stop()) {
    const bool has_keeper = std::getenv(fabric::kKeptVariable) != nullptr;
    if (!has_keeper) {
      runtime::print_to_stderr(fmt::format("tilepod: rank {} exited with status {}; the other ranks are stopped\n",
                                           pod.settings().rank, exit_status));
    }
    if (others == nullptr) return;
    others->announce_stop(fabric::kProgramFailed);
    std::this_thread::sleep_for(50ms);
  }
}

}  // namespace tilepod::supervise

namespace tilepod::runtime {

void print_to_stderr(const std::string& text) {
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t written = write(STDERR_FILENO, text.data() + done, text.size() - done);
    if (written < 0 && errno != EINTR) return;
    done += std::max<ssize_t>(written, 0);
  }
}

void stop_job(fabric::ExitStatus status, const std::string& message, std::optional<int> own_status) {
  if (!Pod::get().scheduler().job().claim_stop()) supervise::wait_for_the_end();
  supervise::finish_stop(status, message, own_status);
}

void exit_alone(fabric::ExitStatus status, const std::string& cause) {
  supervise::flush_output();
  const std::string message = "tilepod: " + cause + "\n";
  if (!supervise::leave_to_supervisor(status, message)) print_to_stderr(message);
  _exit(status);
}

}  // namespace tilepod::runtime
