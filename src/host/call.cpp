#include "host/call.hpp"

#include <set>

#include "host/python/frames.hpp"
#include "machine/core.hpp"
#include "report/source_lines.hpp"
#include "runtime/supervision.hpp"

namespace tilepod::host {
namespace {

using namespace std::chrono_literals;

/// Shorter than waking a sleeping thread twice.
constexpr auto kSpinBeforeSleeping = 20us;
/// A program that asks a few times and goes on to other work should not be held up.
constexpr int kFreeQueries = 8;
constexpr auto kPollPause = 1ms;

std::atomic<int> latest_device = 0;
thread_local int fruitless_queries = 0;
thread_local const Call* innermost_call = nullptr;

runtime::HostThread& calling_host(CallSite site) {
  if (machine::Core::current() != nullptr) {
    machine::Core::calling(site.name, site.address).fail("only a host can make this call, and this is a kernel");
  }
  return runtime::HostThread::current();
}

bool is_first_warning_at(const void* site) {
  static std::mutex mutex;
  static auto& sites = *new std::set<const void*>;
  const std::lock_guard guard(mutex);
  return sites.insert(site).second;
}

}  // namespace

Call::Call(CallSite site) : site_(site), host_(calling_host(site)), outer_(std::exchange(innermost_call, this)) {
  const python::Bridge bridge = python::bridge_at(site.address);
  site_.raises_failures = bridge == python::Bridge::Torch;
  if (bridge != python::Bridge::None) site_.address = python::calling_line(site.address);
  host_.emit_call(site_.name, site_.address);
  if (host_.is_checked() && outer_ == nullptr) pod().page_guards().enter_call();
}

Call::~Call() {
  innermost_call = outer_;
  if (host_.is_checked() && outer_ == nullptr) pod().page_guards().leave_call(site(), !python::is_running());
  host_.end_turn();
  host_.flush_events();
}

runtime::Device& Call::device() const {
  if (host_.device() == nullptr) {
    host_.set_device(&pod().device(latest_device));
    warn(fmt::format("this thread has not called aclrtSetDevice, which the chip requires; using device {}",
                     host_.device()->id()));
  }
  return *host_.device();
}

void Call::await(const std::function<bool()>& is_over, const std::function<std::string()>& awaited,
                 fabric::Clock::time_point deadline) const {
  fruitless_queries = 0;
  if (pod().scheduler().may_spin() && fabric::spin_until(kSpinBeforeSleeping, is_over)) return;
  const auto describe = [&] { return fmt::format("waits in {} for {}", name(), awaited()); };
  host_.await({.is_over = is_over, .describe = describe, .site = site(), .deadline = deadline});
}

void Call::await_stream(events::ActorId stream, const std::function<bool()>& is_over) const {
  fruitless_queries = 0;
  const auto describe = [&] { return fmt::format("waits in {} for stream {}", name(), stream.index); };
  host_.await({.is_over = is_over, .describe = describe, .site = site(), .stream = stream});
}

void Call::refuse_if_abandoned() const {
  if (!pod().test_run().is_abandoned()) return;
  throw CallError(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, "{}",
                  runtime::TestRun::raises_faults() ? "a kernel has failed" : "the test has failed elsewhere");
}

bool Call::poll(const std::function<bool()>& is_ready, const std::function<std::string()>& awaited) const {
  if (fruitless_queries < kFreeQueries) {
    host_.take_turn();
  } else {
    host_.await({.is_over = is_ready,
                 .describe = [&] { return fmt::format("polls with {} for {}", name(), awaited()); },
                 .site = site(),
                 .is_poll = true,
                 .deadline = host_.is_observed() ? fabric::kNever : fabric::Clock::now() + kPollPause});
  }
  const bool answer = is_ready();
  fruitless_queries = answer ? 0 : std::min(fruitless_queries + 1, kFreeQueries);
  return answer;
}

void Call::warn(const std::string& text) const {
  if (!is_first_warning_at(site())) return;
  runtime::print_to_stderr(fmt::format("tilepod: warning: rank {}, host, {}: {}: {}\n", host_.rank(),
                                       report::line_of_call(site()), name(), text));
}

int Call::report_failure(int code, const char* cause) const {
  host_.history().failure = fmt::format("{}: {}", name(), cause);
  host_.history().has_untold_failure = true;
  if (code >= ACL_ERROR_INVALID_PARAM) host_.history().last_error = code;
  if (!pod().test_run().is_abandoned() && !site_.raises_failures) warn(fmt::format("fails with {}: {}", code, cause));
  return code;
}

void Call::complain(const events::Violation& violation) const {
  if (!host_.is_checked()) return warn(violation.text());
  host_.emit_problem({name(), site()}, violation, events::Severity::Error);
}

void Call::report_fault(const events::Violation& violation) const {
  if (host_.is_checked()) host_.emit_problem({name(), site()}, violation, events::Severity::Fatal);
  const std::string text =
      fmt::format("rank {}, host, {}: {}: {}\n", host_.rank(), report::line_of_call(site()), name(), violation.text());
  if (runtime::TestRun::raises_faults()) return pod().test_run().abandon(text);
  runtime::stop_job(fabric::kFoundError, host_.is_checked() ? "" : "tilepod: error: " + text);
}

void note_latest_device(int id) { latest_device = id; }

}  // namespace tilepod::host
