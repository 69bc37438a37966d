#include "host/acl/allocations.hpp"

#include <sys/mman.h>

#include <cstring>

#include "acl/acl_rt.h"
#include "host/python/frames.hpp"
#include "runtime/addresses.hpp"

namespace tilepod::host {
namespace {

using fabric::BufferKind;

constexpr std::int64_t kPinnedPageBytes = 4096;

aclError allocate_for_program(CallSite site, void** pointer, std::size_t bytes, BufferKind kind,
                              aclrtMemMallocPolicy policy = ACL_MEM_MALLOC_NORMAL_ONLY) {
  return acl_call(site, [&](Call& call) {
    void*& result = non_null(pointer, "pointer");
    if (bytes == 0) throw CallError(ACL_ERROR_INVALID_PARAM, "the size is 0");
    fabric::Buffer& buffer = allocate(call, call.device(), bytes, kind);
    buffer.has_huge_pages = bytes > fabric::kLargestSmallBuffer && policy != ACL_MEM_MALLOC_NORMAL_ONLY &&
                            policy != ACL_MEM_MALLOC_NORMAL_ONLY_P2P;
    result = buffer.data;
    if (kind == BufferKind::Device && call.pod().settings().poisons) std::memset(result, runtime::kPoison, bytes);
  });
}

}  // namespace

fabric::Buffer& allocate(const Call& call, runtime::Device& device, std::size_t bytes, BufferKind kind, bool is_heap) {
  fabric::Buffer& buffer = device.allocate(bytes, kind, call.site());
  buffer.is_heap = is_heap;
  call.host().emit(events::Allocation{false, buffer.control->id, bytes, kind, buffer.rank, device.id(), is_heap,
                                      python::is_running()});
  if (call.host().is_checked()) call.pod().page_guards().note_allocation(buffer);
  return buffer;
}

fabric::Buffer& allocate_cleared_window(const Call& call, runtime::Device& device, std::size_t bytes) {
  fabric::Buffer& window = allocate(call, device, bytes, BufferKind::Window);
  note_written(call, window, 0, bytes, true);
  return window;
}

void note_written(const Call& call, const fabric::Buffer& buffer, std::size_t offset, std::size_t bytes,
                  bool is_cleared) {
  call.host().emit(events::Access{events::Use::Write, events::Space::Global, buffer.control->id,
                                  static_cast<std::int64_t>(offset), static_cast<std::int64_t>(bytes), 1, 0, 0,
                                  events::Role::Operand, is_cleared});
}

void clear_by_dropping_pages(const fabric::Buffer& buffer, std::byte* data, std::size_t bytes) {
  const auto page = static_cast<std::size_t>(getpagesize());
  const std::size_t head = std::min<std::size_t>(-isa::address_of(data) % page, bytes);
  const std::size_t pages = (bytes - head) / page * page;
  const bool is_shared = buffer.file || buffer.kind == BufferKind::Window;
  const bool are_dropped = madvise(data + head, pages, is_shared ? MADV_REMOVE : MADV_DONTNEED) == 0;
  std::memset(data, 0, are_dropped ? head : head + pages);
  std::memset(data + head + pages, 0, bytes - head - pages);
}

void release(const Call& call, runtime::Device& device, fabric::Buffer& buffer) {
  call.host().emit(events::Allocation{true, buffer.control->id, buffer.bytes, buffer.kind, buffer.rank, device.id()});
  device.release(buffer);
}

void release_at(const Call& call, const void* address, BufferKind kind) {
  fabric::Buffer* buffer = call.pod().memory().find(address);
  if (buffer == nullptr) throw CallError(ACL_ERROR_INVALID_PARAM, "{} is no allocation of ACL's", address);
  runtime::Device* owner = call.pod().owner_of(*buffer);
  if (buffer->data != address || buffer->kind != kind) {
    throw CallError(ACL_ERROR_INVALID_PARAM, "it frees the start of {} allocation, but was given {}",
                    kind == BufferKind::Device ? "a device" : "a host",
                    runtime::describe_address(call.pod().memory(), address));
  }
  if (owner == nullptr) {
    throw CallError(ACL_ERROR_INVALID_PARAM, "double free: it was given {}", runtime::describe_buffer(*buffer));
  }
  release(call, *owner, *buffer);
}

void check_bounds(const Call& call, const char* role, const fabric::Buffer& buffer, const void* address,
                  std::size_t bytes) {
  bool is_inside = buffer.holds(address, bytes);
  if (is_inside && buffer.kind == BufferKind::Window && call.host().device() != nullptr) {
    const auto connections = call.host().device()->connections().get();
    const fabric::WindowPart* part = connections->windows.find(address);
    is_inside = part != nullptr ? part->holds(address, bytes) : !buffer.is_heap;
    if (!is_inside && buffer.is_heap) {
      const auto stray = runtime::judge_stray_access(connections->windows, buffer, address, bytes,
                                                     role == std::string_view("destination"));
      if (!stray.meets_other_data) return call.complain(stray.violation);
    }
  }
  if (is_inside) return;
  const events::Violation violation{
      buffer.is_freed ? events::Fault::UseAfterFree : events::Fault::OutOfBounds,
      fmt::format("the {} is {} bytes from {}", role, bytes, runtime::describe_address(call.pod().memory(), address))};
  // The driver pins whole pages, and the rest of the last one is nobody's.
  if (buffer.kind == BufferKind::PinnedHost && buffer.holds(address, 0) &&
      bytes <= static_cast<std::size_t>(isa::round_up(buffer.bytes, kPinnedPageBytes) - buffer.offset_of(address))) {
    return call.complain({violation.kind, violation.cause, "shorten the copy, or give aclrtMallocHost more bytes"});
  }
  call.report_fault(violation);
  throw CallError(ACL_ERROR_INVALID_PARAM, "{}", violation.message());
}

#pragma GCC visibility push(default)
extern "C" {

aclError aclrtMalloc(void** pointer, size_t bytes, aclrtMemMallocPolicy policy) {
  return allocate_for_program(TILEPOD_THIS_CALL, pointer, bytes, BufferKind::Device, policy);
}

aclError aclrtMallocAlign32(void** pointer, size_t bytes, aclrtMemMallocPolicy policy) {
  return allocate_for_program(TILEPOD_THIS_CALL, pointer, bytes, BufferKind::Device, policy);
}

aclError aclrtMallocHost(void** pointer, size_t bytes) {
  return allocate_for_program(TILEPOD_THIS_CALL, pointer, bytes, BufferKind::PinnedHost);
}

aclError aclrtFree(void* pointer) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call& call) { release_at(call, pointer, BufferKind::Device); });
}

aclError aclrtFreeHost(void* pointer) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call& call) { release_at(call, pointer, BufferKind::PinnedHost); });
}

aclError aclrtGetMemInfo(aclrtMemAttr /*attribute*/, size_t* free_bytes, size_t* total_bytes) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call& call) {
    const runtime::Device& device = call.device();
    non_null(total_bytes, "total_bytes") = device.chip().memory_bytes;
    non_null(free_bytes, "free_bytes") = device.chip().memory_bytes - device.bytes_in_use();
  });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tilepod::host
