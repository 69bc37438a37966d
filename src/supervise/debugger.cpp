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

}  // namespace

void note_watchdog_thread() { is_watchdog = true; }

void offer_to_debugger() {
  runtime::Pod& pod = runtime::Pod::get();
  const int rank = pod.scheduler().job()->debugged_rank_plus_one - 1;
  if (rank < 0 || (pod.settings().world_size > 1 && pod.settings().rank != rank)) return;
  static std::atomic<bool> is_offered = false;
  if (!is_offered.exchange(true) && (!is_watchdog || !pod.scheduler().send_block_to_debugger(rank)))
    runtime::hold_for_debugger();
  while (true) pause();
}

}  // namespace tilepod::supervise

void tilepod::runtime::hold_for_debugger() {
  const fabric::Job& job = Pod::get().scheduler().job();
  prctl(PR_SET_PTRACER, job->supervisor);
  job->debugged_process = getpid();
  while (!supervise::is_traced()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  sigset_t trap;
  sigemptyset(&trap);
  sigaddset(&trap, SIGTRAP);
  pthread_sigmask(SIG_UNBLOCK, &trap, nullptr);
  raise(SIGTRAP);
  while (true) pause();
}
