// The start of supervision, and the exit of a process.
#include <fmt/core.h>

#include <cstdlib>

#include "runtime/host_thread.hpp"
#include "runtime/pod.hpp"
#include "runtime/stream.hpp"
#include "supervise/debugger.hpp"
#include "supervise/other_hosts.hpp"
#include "supervise/stop.hpp"
#include "supervise/watchdog.hpp"

namespace tilepod::supervise {
namespace {

int exit_status = 0;

/// A kernel that is still queued may yet deadlock or overrun, which a status of 0 would hide.
void finish_streams() {
  if (exit_status != 0 || runtime::Fiber::current() != nullptr) return;
  for (runtime::Device* device : runtime::Pod::get().devices()) {
    for (const std::shared_ptr<runtime::Stream>& stream : device->streams()) {
      const auto is_idle = [&stream] { return stream->has_finished(stream->tasks_queued()); };
      if (is_idle()) continue;
      runtime::HostThread& host = runtime::HostThread::current();
      host.await(
          {is_idle, [&stream] { return fmt::format("has ended, and waits for stream {}", stream->id().index); }});
      host.end_turn();
      host.flush_events();
    }
  }
  if (runtime::TestRun& test_run = runtime::Pod::get().test_run();
      test_run.raises_faults() && test_run.is_abandoned()) {
    const bool is_checked = runtime::Pod::get().scheduler().job()->is_checked;
    runtime::stop_job(fabric::kFoundError, is_checked ? "" : "tilepod: error: " + test_run.end());
  }
}

/// Runs after the program's own static destructors, which may still wait for kernels.
__attribute__((destructor)) void leave_at_exit() {
  if (runtime::Pod::if_started() == nullptr || other_hosts() != nullptr) return;
  finish_streams();
  leave_job(exit_status);
}

/// The network cannot wait that long, since UCX tears itself down among the libraries' destructors.
void note_exit(int status, void* /*unused*/) {
  exit_status = status;
  if (runtime::Pod::if_started() == nullptr || other_hosts() == nullptr) return;
  finish_streams();
  leave_job(status);
  other_hosts()->close();
}

}  // namespace
}  // namespace tilepod::supervise

void tilepod::runtime::start_supervision() {
  supervise::set_other_hosts(nullptr);  // a forked child has its parent's
  on_exit(supervise::note_exit, nullptr);
  catch_crashes_on_this_thread();
  supervise::let_debugger_come_first();
  supervise::start_watchdog(Pod::get());
}
