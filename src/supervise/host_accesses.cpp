#include "supervise/host_accesses.hpp"

#include <fmt/core.h>

#include "runtime/addresses.hpp"
#include "runtime/host_thread.hpp"
#include "runtime/pod.hpp"

namespace tilepod::supervise {
namespace {

bool is_store([[maybe_unused]] const ucontext_t& context) {
#ifdef __x86_64__
  return (context.uc_mcontext.gregs[REG_ERR] & 2) != 0;
#else
  // The syndrome is one of the records behind the registers.
  const auto* record = reinterpret_cast<const _aarch64_ctx*>(context.uc_mcontext.__reserved);
  while (record->magic != 0 && record->magic != ESR_MAGIC)
    record = reinterpret_cast<const _aarch64_ctx*>(reinterpret_cast<const char*>(record) + record->size);
  return record->magic != 0 && (reinterpret_cast<const esr_context*>(record)->esr & 0x40) != 0;
#endif
}

}  // namespace

bool pass_guarded_access(const void* address, const ucontext_t& context, const void* (*find_site)()) {
  runtime::Pod* pod = runtime::Pod::if_started();
  const fabric::Buffer* buffer =
      pod != nullptr && pod->scheduler().job()->is_checked ? pod->memory().find(address) : nullptr;
  if (buffer == nullptr || !pod->page_guards().let_through(*buffer, address)) return false;
  const bool is_runtime = runtime::Fiber::current() != nullptr || runtime::PageGuards::is_in_call();
  const void* site = is_runtime ? nullptr : find_site();
  if (site == nullptr) return true;
  runtime::HostThread& host = runtime::HostThread::current();
  const bool writes = is_store(context);
  const char* name = writes ? "the host's store" : "the host's load";
  if (buffer->kind == fabric::BufferKind::PinnedHost) {
    host.emit_call(name, site);
    host.emit(events::Access{writes ? events::Use::Write : events::Use::Read, events::Space::Global, id_of(buffer),
                             buffer->offset_of(address), 1, 1, 0, 0, events::Role::ByPointer});
  } else {
    host.emit_problem(
        {name, site},
        {events::Fault::Misuse,
         fmt::format("the host {} {} through a pointer; that is device memory, and on the chip it crashes",
                     writes ? "writes" : "reads", runtime::describe_address(pod->memory(), address)),
         "copy between it and the host's memory with aclrtMemcpy"},
        events::Severity::Error);
  }
  host.flush_events();
  return true;
}

}  // namespace tilepod::supervise
