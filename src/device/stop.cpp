#include "device/stop.hpp"

#include <cstdio>
#include <thread>

#include "device/pod.hpp"

namespace tilepod::device {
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

}  // namespace

void set_abort_function(void (*abort)(int status)) { abort_function = abort; }

void print_to_stderr(const std::string& text) {
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t written = write(STDERR_FILENO, text.data() + done, text.size() - done);
    if (written < 0 && errno != EINTR) return;
    done += std::max<ssize_t>(written, 0);
  }
}

void stop_job(fabric::ExitStatus status, const std::string& message) {
  if (!Pod::get().scheduler().job().claim_stop()) wait_for_the_end();
  finish_stop(status, message);
}

void finish_stop(fabric::ExitStatus status, const std::string& message) {
  const fabric::Job& job = Pod::get().scheduler().job();
  flush_output();
  if (job->launcher_stops_ranks) {
    job.stop(status, message);
    wait_for_the_end();
  }
  print_to_stderr(message);
  job.stop(status, {});
  if (const auto abort = abort_function.load()) {
    std::this_thread::sleep_for(50ms);  // MPI's launcher drops the output that it has not forwarded
    abort(status);
  }
  _exit(status);
}

void follow_stop(int status) {
  flush_output();
  // Whichever launcher there is ends this process. Leaving first would make it report a crash.
  if (Pod::get().scheduler().job()->launcher_stops_ranks || abort_function != nullptr) std::this_thread::sleep_for(1s);
  _exit(status);
}

void exit_alone(fabric::ExitStatus status, const std::string& cause) {
  flush_output();
  print_to_stderr("tilepod: " + cause + "\n");
  _exit(status);
}

}  // namespace tilepod::device
