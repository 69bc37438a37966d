// What every call of the host interface shares: who calls, from where, and how it fails.
#pragma once

#include <fmt/core.h>

#include <system_error>

#include "acl/acl_base.h"
#include "hccl/hccl_types.h"
#include "runtime/host_thread.hpp"
#include "runtime/pod.hpp"

#define TILEPOD_THIS_CALL (::tilepod::host::CallSite{__func__, __builtin_return_address(0)})

namespace tilepod::host {

struct CallSite {
  const char* name;
  const void* address;
  bool raises_failures = false;  // the caller does, so they need no warning
};

/// Makes the call return `code`.
struct CallError : std::runtime_error {
  template <typename... Values>
  CallError(int error_code, fmt::format_string<Values...> format, Values&&... values)
      : std::runtime_error(fmt::format(format, std::forward<Values>(values)...)), code(error_code) {}

  int code;
};

class Call {
 public:
  explicit Call(CallSite site);
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  const char* name() const { return site_.name; }
  const void* site() const { return site_.address; }
  /// The call that makes this one, such as a collective that launches a kernel; or null.
  const Call* outer() const { return outer_; }
  runtime::HostThread& host() const { return host_; }
  runtime::Pod& pod() const { return runtime::Pod::get(); }
  /// The thread's device. One that has chosen none gets a warning and the process's latest.
  runtime::Device& device() const;

  /// Waits until `is_over`, which is false afterwards only if the deadline has passed.
  void await(const std::function<bool()>& is_over, const std::function<std::string()>& awaited,
             fabric::Clock::time_point deadline = fabric::kNever) const;
  /// The same, for the work of a stream, which the thread may do itself.
  void await_stream(events::ActorId stream, const std::function<bool()>& is_over) const;
  /// Throws CallError if a test has given up, so that its other ranks do not go on with half-made results.
  void refuse_if_abandoned() const;
  /// Answers a query. A host that keeps asking in vain counts as polling.
  bool poll(const std::function<bool()>& is_ready, const std::function<std::string()>& awaited) const;

  /// Prints once for each line of the program, since few programs look at every result.
  void warn(const std::string& text) const;
  int report_failure(int code, const char* cause) const;
  /// For a mistake that the chip may get away with: an error to the checker, and else a warning.
  void complain(const events::Violation& violation) const;
  /// For what no result can make good. It stops the job, unless a script raises faults.
  void report_fault(const events::Violation& violation) const;

 private:
  CallSite site_;
  runtime::HostThread& host_;
  const Call* outer_;
};

void note_latest_device(int id);

template <typename Body>
int run_call(CallSite site, int code_for_system_errors, Body body) {
  Call call(site);
  try {
    body(call);
    return 0;
  } catch (const CallError& error) {
    return call.report_failure(error.code, error.what());
  } catch (const std::system_error& error) {
    return call.report_failure(code_for_system_errors, error.what());
  }
}

template <typename Body>
aclError acl_call(CallSite site, Body body) {
  return run_call(site, ACL_ERROR_RT_MEMORY_ALLOCATION, body);
}

template <typename Body>
HcclResult hccl_call(CallSite site, Body body) {
  const int code = run_call(site, HCCL_E_SYSCALL, body);
  return code >= ACL_ERROR_INVALID_PARAM ? HCCL_E_PARA : static_cast<HcclResult>(code);
}

template <typename Value>
Value& non_null(Value* pointer, const char* parameter) {
  if (pointer == nullptr) throw CallError(ACL_ERROR_INVALID_PARAM, "{} is null", parameter);
  return *pointer;
}

}  // namespace tilepod::host
