#include "device/crash_handler.hpp"

#include <unwind.h>

#include <cstring>
#include <mutex>

#include "device/core.hpp"
#include "device/global_memory.hpp"
#include "report/source_lines.hpp"

namespace tilepod::device {
namespace {

/// Reading line tables takes a deep stack.
constexpr std::size_t kHandlerStackBytes = 2 << 20;

std::array<struct sigaction, NSIG> earlier_handlers;

/// The innermost line of the user's, in the form of a return address.
const void* crash_site() {
  const void* site = nullptr;
  const auto look_at = [](_Unwind_Context* frame, void* found) {
    int was_interrupted = 0;
    const char* address = reinterpret_cast<const char*>(_Unwind_GetIPInfo(frame, &was_interrupted)) + was_interrupted;
    if (!report::is_user_code(address - 1)) return _URC_NO_REASON;
    *static_cast<const void**>(found) = address;
    return _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(look_at, &site);
  return site;
}

std::string cause_of(const Core& core, int signal, const void* address) {
  if (signal == SIGABRT) return "the kernel aborted";
  if (signal == SIGFPE) return "the kernel divided by zero";
  if (signal != SIGSEGV && signal != SIGBUS) return fmt::format("the kernel trapped ({})", strsignal(signal));
  if (core.overflows_stack(address))
    return fmt::format("the kernel overflowed its stack of {} bytes", Fiber::kStackBytes);
  const fabric::Buffer* buffer = core.memory().find(address);
  if (buffer == nullptr) {
    return fmt::format("out of bounds: the kernel touched address {}, which lies in no device allocation or window",
                       address);
  }
  return fmt::format("{}: the kernel touched {}", buffer->is_freed ? "use after free" : "out of bounds",
                     describe_address(core.memory(), address));
}

/// It is not safe for a handler in general. But a block holds no lock of the allocator's, and the process ends here.
void on_crash(int signal, siginfo_t* details, void* /*context*/) {
  const Fiber* fiber = Fiber::current();
  if (fiber == nullptr || fiber->id().kind == events::ActorKind::Stream) {
    sigaction(signal, &earlier_handlers[signal], nullptr);
    if (details->si_code <= 0) raise(signal);  // a fault comes again by itself
    return;
  }
  const void* site = crash_site();
  Core& core = Core::calling("", site != nullptr ? site : fiber->last_site());
  core.fail_with(cause_of(core, signal, details->si_addr));
}

}  // namespace

void catch_crashes_on_this_thread() {
  const stack_t stack = {std::malloc(kHandlerStackBytes), 0, kHandlerStackBytes};
  sigaltstack(&stack, nullptr);
  static std::once_flag once;
  std::call_once(once, [] {
    struct sigaction action {};
    action.sa_sigaction = on_crash;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (const int signal : kCrashSignals) sigaction(signal, &action, &earlier_handlers[signal]);
  });
}

}  // namespace tilepod::device
