#include "supervise/debugger.hpp"

#include <sys/prctl.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "runtime/pod.hpp"
#include "runtime/supervision.hpp"

namespace tilepod::supervise {
namespace {

thread_local bool is_watchdog = false;

bool is_traced() {
  std::ifstream status("/proc/thread-self/status");
  std::string word;
  while (status >> word && word != "TracerPid:") continue;
  int tracer = 0;
  return status >> tracer && tracer != 0;
}

/// Negative unless this process is the one to debug.
int debugged_rank(runtime::Pod& pod) {
  const int rank = pod.scheduler().job()->debugged_rank_plus_one - 1;
  return pod.settings().world_size > 1 && pod.settings().rank != rank ? -1 : rank;
}

void await_debugger(const fabric::Job& job) {
  prctl(PR_SET_PTRACER, job->supervisor);
  job->debugged_process = getpid();
  while (!is_traced() && !job->debugger_has_left) std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

}  // namespace

void let_debugger_come_first() {
  runtime::Pod& pod = runtime::Pod::get();
  const fabric::Job& job = pod.scheduler().job();
  if (job->debugger_comes_first && debugged_rank(pod) >= 0 && job->debugged_process == 0) await_debugger(job);
}

void note_watchdog_thread() { is_watchdog = true; }

void offer_to_debugger() {
  runtime::Pod& pod = runtime::Pod::get();
  const int rank = debugged_rank(pod);
  if (rank < 0) return;
  static std::atomic<bool> is_offered = false;
  if (!is_offered.exchange(true) && (!is_watchdog || !pod.scheduler().send_block_to_debugger(rank)))
    runtime::hold_for_debugger();
  while (true) pause();
}

}  // namespace tilepod::supervise

void tilepod::runtime::hold_for_debugger() {
  supervise::await_debugger(Pod::get().scheduler().job());
  sigset_t trap;
  sigemptyset(&trap);
  sigaddset(&trap, SIGTRAP);
  pthread_sigmask(SIG_UNBLOCK, &trap, nullptr);
  if (supervise::is_traced()) raise(SIGTRAP);
  while (true) pause();
}
