// Turns a crash into a report with its line.
#include <dlfcn.h>
#include <unwind.h>

#include <cstring>
#include <mutex>

#include "machine/core.hpp"
#include "report/source_lines.hpp"
#include "runtime/addresses.hpp"
#include "runtime/pod.hpp"
#include "runtime/supervision.hpp"
#include "supervise/division.hpp"
#include "supervise/host_accesses.hpp"

namespace tilepod::supervise {
namespace {

/// Reading line tables takes a deep stack.
constexpr std::size_t kHandlerStackBytes = 2 << 20;

constexpr unsigned kSecondsToFindLine = 5;

std::array<struct sigaction, NSIG> earlier_handlers;

class HandlerStack {
 public:
  HandlerStack() { install(); }
  ~HandlerStack() {
    stack_.ss_flags = SS_DISABLE;
    if (sigaltstack(&stack_, nullptr) == 0) std::free(stack_.ss_sp);
  }
  HandlerStack(const HandlerStack&) = delete;
  HandlerStack& operator=(const HandlerStack&) = delete;

  void install() const { sigaltstack(&stack_, nullptr); }

 private:
  stack_t stack_ = {std::malloc(kHandlerStackBytes), 0, kHandlerStackBytes};
};

/// The innermost line of the user's, in the form of a return address.
const void* crash_site() {
  const void* site = nullptr;
  const auto look_at = [](_Unwind_Context* frame, void* found) {
    int was_interrupted = 0;
    const char* address = reinterpret_cast<const char*>(_Unwind_GetIPInfo(frame, &was_interrupted));
    address += was_interrupted;
    if (!report::is_user_code(address - 1)) return _URC_NO_REASON;
    *static_cast<const void**>(found) = address;
    return _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(look_at, &site);
  return site;
}

/// Empty unless the address lies in a window that only the network reaches.
std::string cause_of_remote_access(const fabric::Memory& memory, const void* address) {
  const fabric::Buffer* buffer = memory.find(address);
  if (!is_remote(buffer) || !buffer->holds(address, 1)) return {};
  return fmt::format(
      "a plain pointer cannot reach {}, which lies across the network; use a transfer, a signal, ld_dev or st_dev",
      runtime::describe_address(memory, address));
}

events::Violation violation_of(const machine::Core& core, int signal, const void* address) {
  using enum events::Fault;
  if (signal == SIGABRT) return {Misuse, "the kernel aborted"};
  if (signal == SIGFPE) return {Misuse, "the kernel divided by zero"};
  if (signal != SIGSEGV && signal != SIGBUS) return {Misuse, fmt::format("the kernel trapped ({})", strsignal(signal))};
  if (core.overflows_stack(address))
    return {Misuse, fmt::format("the kernel overflowed its stack of {} bytes", runtime::Fiber::kStackBytes)};
  if (std::string cause = cause_of_remote_access(core.memory(), address); !cause.empty()) return {Misuse, cause};
  const fabric::Buffer* buffer = core.memory().find(address);
  if (buffer == nullptr) {
    const bool may_be_in_ub = address != nullptr && isa::address_of(address) < core.buffer_bytes(isa::Space::Ub);
    return {OutOfBounds,
            fmt::format("the kernel touched address {}, which lies in no device allocation or window", address),
            may_be_in_ub ? "if that is an offset into UB, spell __ubuf__ out in the cast that makes the pointer" : ""};
  }
  return {buffer->is_freed ? UseAfterFree : OutOfBounds,
          "the kernel touched " + runtime::describe_address(core.memory(), address)};
}

/// MPI's libraries catch crashes too, but only to print bare addresses.
bool is_handled_by_program(int signal) {
  void* handler = reinterpret_cast<void*>(earlier_handlers[signal].sa_handler);
  Dl_info image{};
  if (dladdr(handler, &image) == 0) return false;
  return std::strstr(image.dli_fname, "/libucs.") == nullptr &&
         std::strstr(image.dli_fname, "/libopen-pal.") == nullptr;
}

void report_host_crash(int signal, const void* address) {
  alarm(kSecondsToFindLine);  // the crash may have left the allocator locked
  const void* site = crash_site();
  if (site == nullptr) return;
  const std::string cause = signal == SIGSEGV ? cause_of_remote_access(runtime::Pod::get().memory(), address) : "";
  runtime::print_to_stderr(fmt::format("tilepod: error: rank {}, host, {}: {}\n", runtime::Pod::get().settings().rank,
                                       report::line_of_call(site), cause.empty() ? strsignal(signal) : cause));
}

/// This is not async-signal-safe. But a block that crashes holds no lock of the allocator's, and it ends here.
void on_crash(int signal, siginfo_t* details, void* context) {
  const bool may_be_guarded = signal == SIGSEGV && details->si_code == SEGV_ACCERR;
  if (may_be_guarded && pass_guarded_access(details->si_addr, *static_cast<ucontext_t*>(context), crash_site)) return;
  const runtime::Fiber* fiber = runtime::Fiber::current();
  if (fiber == nullptr || fiber->id().kind == events::ActorKind::Stream) {
    if (is_handled_by_program(signal)) {
      sigaction(signal, &earlier_handlers[signal], nullptr);
      earlier_handlers[signal] = {};
    } else {
      std::signal(signal, SIG_DFL);
      if (runtime::Pod::if_started() != nullptr) report_host_crash(signal, details->si_addr);
    }
    if (details->si_code <= 0) raise(signal);  // a fault comes again by itself
    return;
  }
  // CATLASS takes remainders by zero, and never uses them.
  if (signal == SIGFPE && details->si_code > 0 && machine::Core::current()->launch().kernel.is_ascend_c &&
      finish_division(*static_cast<ucontext_t*>(context)))
    return;
  const void* site = crash_site();
  if (site == nullptr) site = fiber->last_site();
  machine::Core& core = machine::Core::calling("", site != nullptr ? site : machine::Core::current()->launch().site);
  const events::Violation violation = violation_of(core, signal, details->si_addr);
  // In a test run the thread lives on, without returning from here.
  pthread_sigmask(SIG_SETMASK, &static_cast<ucontext_t*>(context)->uc_sigmask, nullptr);
  core.fail(violation);
}

const HandlerStack& own_handler_stack() {
  thread_local const HandlerStack stack;
  return stack;
}

void install_handlers(int flags_of_earlier) {
  struct sigaction action {};
  action.sa_sigaction = on_crash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : runtime::kCrashSignals) {
    struct sigaction earlier {};
    sigaction(signal, &action, &earlier);
    earlier.sa_flags |= flags_of_earlier;
    if (earlier.sa_sigaction != on_crash) earlier_handlers[signal] = earlier;
  }
}

}  // namespace

}  // namespace tilepod::supervise

void tilepod::runtime::catch_crashes_on_this_thread() {
  supervise::own_handler_stack();
  static std::once_flag once;
  std::call_once(once, supervise::install_handlers, 0);
}

void tilepod::runtime::reclaim_crashes() {
  struct sigaction current {};
  sigaction(SIGSEGV, nullptr, &current);
  if (current.sa_sigaction == supervise::on_crash) return;
  supervise::own_handler_stack().install();
  supervise::install_handlers(static_cast<int>(SA_RESETHAND));  // that handler passes a crash back to ours
}
