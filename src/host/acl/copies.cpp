// Copies and fills by hosts and by their streams.
#include <cstring>

#include "acl/acl_rt.h"
#include "host/acl/allocations.hpp"
#include "host/acl/streams.hpp"
#include "runtime/addresses.hpp"
#include "runtime/remote_wait.hpp"

namespace tilepod::host {
namespace {

using events::Use;

/// Larger reads are results, not flags that a host might poll.
constexpr std::size_t kLargestPolledRead = 4096;
/// Only a read of a flag steers the program, so only that takes a turn in an observed job.
constexpr std::size_t kLargestFlag = 64;

/// `rows` stretches of `width` bytes, `pitch` apart.
struct Area {
  std::byte* data;
  std::size_t pitch;
  std::size_t width;
  std::size_t rows;
  const fabric::Buffer* buffer = nullptr;  // null for memory that ACL did not allocate

  std::size_t span() const { return (rows - 1) * pitch + width; }
  bool is_on_host() const { return buffer == nullptr || buffer->kind == fabric::BufferKind::PinnedHost; }
  std::byte* row(std::size_t index) const { return data + index * pitch; }
};

Area checked_area(const Call& call, const char* role, const void* address, std::size_t pitch, std::size_t width,
                  std::size_t rows, bool is_on_device) {
  Area area{static_cast<std::byte*>(const_cast<void*>(address)), pitch, width, rows};
  if (address == nullptr) throw CallError(ACL_ERROR_INVALID_PARAM, "the {} is null", role);
  if (width > pitch) {
    throw CallError(ACL_ERROR_INVALID_PARAM, "{} bytes do not fit the {} that are given for the {}", width, pitch,
                    role);
  }
  if (rows > 1 && pitch > (SIZE_MAX - width) / (rows - 1)) {
    throw CallError(ACL_ERROR_INVALID_PARAM, "{} rows that are {} bytes apart exceed any memory", rows, pitch);
  }
  area.buffer = call.pod().memory().find(address);
  if (area.buffer != nullptr) check_bounds(call, role, *area.buffer, address, area.span());
  if (area.buffer != nullptr && call.host().is_checked()) call.pod().page_guards().open(*area.buffer);
  if (is_on_device && area.buffer == nullptr) {
    throw CallError(ACL_ERROR_INVALID_PARAM, "the kind of copy puts the {} on the device, but {} is host memory", role,
                    address);
  }
  return area;
}

void note_access(runtime::Actor& actor, const Area& area, Use use, events::Role role,
                 std::optional<std::int32_t> fill = {}) {
  if (area.buffer == nullptr) return;
  actor.emit(events::Access{use, events::Space::Global, area.buffer->control->id, area.buffer->offset_of(area.data),
                            std::int64_t(area.width), std::int64_t(area.rows), std::int64_t(area.pitch), 0, role,
                            fill.has_value(), fill.value_or(0)});
  if (use == Use::Write) area.buffer->wake_watchers(area.data, area.span(), runtime::Pod::get().scheduler().job());
}

/// Without data, most pages of a large result hold nothing, and fresh pages cost more than the model does.
bool keeps_pages_empty(const Area& area) {
  constexpr std::size_t kLeastBytes = 4 << 20;
  return area.width >= kLeastBytes && area.buffer != nullptr && runtime::Pod::get().scheduler().job()->skips_data;
}

bool is_all_zeros(const std::byte* data, std::size_t bytes) {
  return data[0] == std::byte{0} && std::memcmp(data, data + 1, bytes - 1) == 0;
}

void move_row(runtime::Actor& actor, const Area& dst, const Area& src, std::size_t row) {
  std::byte* data = src.row(row);
  std::vector<std::byte> fetched(is_remote(src.buffer) ? src.width : 0);
  if (!fetched.empty())
    access_remote(actor, *src.buffer, fabric::Verb::Read, src.row(row), data = fetched.data(), src.width);
  if (is_remote(dst.buffer))
    return access_remote(actor, *dst.buffer, fabric::Verb::Write, dst.row(row), data, dst.width);
  if (dst.is_on_host() && keeps_pages_empty(dst) && is_all_zeros(data, dst.width))
    return clear_by_dropping_pages(*dst.buffer, dst.row(row), dst.width);
  std::memmove(dst.row(row), data, dst.width);
}

struct Copy {
  Area dst;
  Area src;

  void operator()(runtime::Actor& actor, std::uint64_t /*task*/ = 0) const {
    note_access(actor, src, Use::Read, dst.is_on_host() ? events::Role::Download : events::Role::Copied);
    for (std::size_t row = 0; row < dst.rows; ++row) move_row(actor, dst, src, row);
    const bool may_clear_flags = actor.is_checked() && !dst.is_on_host() && !is_remote(dst.buffer);
    note_access(actor, dst, Use::Write, events::Role::Operand,
                may_clear_flags ? events::fill_of(dst.data, dst.width) : std::nullopt);
  }
};

struct CopyRequest {
  void* dst;
  std::size_t dst_pitch;
  const void* src;
  std::size_t src_pitch;
  std::size_t width;
  std::size_t rows;
  aclrtMemcpyKind kind;

  bool is_empty() const { return width == 0 || rows == 0; }
  Copy checked(const Call& call) const {
    const bool is_within_device = kind == ACL_MEMCPY_DEVICE_TO_DEVICE;
    return {checked_area(call, "destination", dst, dst_pitch, width, rows,
                         is_within_device || kind == ACL_MEMCPY_HOST_TO_DEVICE),
            checked_area(call, "source", src, src_pitch, width, rows,
                         is_within_device || kind == ACL_MEMCPY_DEVICE_TO_HOST)};
  }
};

/// A host that reads the same few bytes again and again, with nothing else in between, polls a flag.
void pace_read(const Call& call, const Area& area) {
  runtime::HostThread::CallHistory& last = call.host().history();
  if (area.buffer == nullptr || area.buffer->remote || area.span() > kLargestPolledRead) return;
  const bool is_repeat = std::exchange(last.read_site, call.site()) == call.site();
  if (std::exchange(last.read_address, area.data) == area.data && is_repeat && last.read_bytes.size() == area.span()) {
    call.poll([&area, seen = last.read_bytes.data()] { return std::memcmp(area.data, seen, area.span()) != 0; },
              [&] { return "a change of " + runtime::describe_address(call.pod().memory(), area.data); });
  } else if (area.span() <= kLargestFlag) {
    call.host().take_turn();
  }
  last.read_bytes.assign(area.data, area.data + area.span());
}

aclError copy_now(CallSite site, const CopyRequest& request) {
  return acl_call(site, [&](Call& call) {
    if (request.is_empty()) return;
    const Copy copy = request.checked(call);
    pace_read(call, copy.src);
    copy(call.host());
  });
}

/// In a checked job, the host's own accesses to the pinned side are seen until the copy is made.
runtime::Stream::Task guarded(const Call& call, const Copy& copy) {
  const Area& on_host = copy.dst.is_on_host() ? copy.dst : copy.src;
  if (!call.host().is_checked() || !on_host.is_on_host() || on_host.buffer == nullptr) return copy;
  runtime::PageGuards& guards = call.pod().page_guards();
  const std::uint64_t ticket = guards.begin_copy(*on_host.buffer, {on_host.data, on_host.span()},
                                                 copy.dst.is_on_host() ? Use::Write : Use::Read);
  return [&guards, pinned = on_host.buffer, ticket, copy](runtime::Actor& runner, std::uint64_t /*task*/) {
    guards.end_copy(*pinned, ticket);
    copy(runner);
  };
}

aclError copy_later(CallSite site, const CopyRequest& request, aclrtStream handle) {
  return acl_call(site, [&](Call& call) {
    const auto stream = stream_of(call, handle);
    if (request.is_empty()) return;
    const Copy copy = request.checked(call);
    if (request.kind == ACL_MEMCPY_HOST_TO_HOST || (copy.dst.is_on_host() && copy.src.is_on_host()))
      throw CallError(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "a stream cannot copy from host to host; use aclrtMemcpy");
    const StreamPoint copied{stream, stream->enqueue(call.host(), guarded(call, copy))};
    // As on the chip, only pinned host memory is copied after the call has returned.
    if (copy.dst.buffer == nullptr || copy.src.buffer == nullptr) await_point(call, copied);
  });
}

struct Fill {
  Area dst;
  int value;

  void operator()(runtime::Actor& actor, std::uint64_t /*task*/ = 0) const {
    if (is_remote(dst.buffer)) {
      std::vector<char> bytes(dst.width, static_cast<char>(value));
      return access_remote(actor, *dst.buffer, fabric::Verb::Write, dst.data, bytes.data(), dst.width);
    }
    if (value == 0 && keeps_pages_empty(dst)) {
      clear_by_dropping_pages(*dst.buffer, dst.data, dst.width);
    } else {
      std::memset(dst.data, value, dst.width);
    }
    note_access(actor, dst, Use::Write, events::Role::Operand, static_cast<std::uint8_t>(value) * 0x01010101U);
  }
};

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

aclError aclrtMemcpy(void* dst, size_t dst_bytes, const void* src, size_t bytes, aclrtMemcpyKind /*kind*/) {
  return copy_now(TILEPOD_THIS_CALL, {dst, dst_bytes, src, bytes, bytes, 1, ACL_MEMCPY_DEFAULT});
}

aclError aclrtMemcpyAsync(void* dst, size_t dst_bytes, const void* src, size_t bytes, aclrtMemcpyKind kind,
                          aclrtStream stream) {
  return copy_later(TILEPOD_THIS_CALL, {dst, dst_bytes, src, bytes, bytes, 1, kind}, stream);
}

aclError aclrtMemcpy2d(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
  return copy_now(TILEPOD_THIS_CALL, {dst, dst_pitch, src, src_pitch, width, height, kind});
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width, size_t height,
                            aclrtMemcpyKind kind, aclrtStream stream) {
  return copy_later(TILEPOD_THIS_CALL, {dst, dst_pitch, src, src_pitch, width, height, kind}, stream);
}

aclError aclrtMemset(void* dst, size_t dst_bytes, int32_t value, size_t bytes) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call& call) {
    if (bytes == 0) return;
    const Fill fill{checked_area(call, "destination", dst, dst_bytes, bytes, 1, false), value};
    call.host().take_turn();
    fill(call.host());
  });
}

aclError aclrtMemsetAsync(void* dst, size_t dst_bytes, int32_t value, size_t bytes, aclrtStream stream) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call& call) {
    const auto queue = stream_of(call, stream);
    if (bytes == 0) return;
    queue->enqueue(call.host(), Fill{checked_area(call, "destination", dst, dst_bytes, bytes, 1, false), value});
  });
}

aclError aclrtCmoAsync(void* data, size_t bytes, aclrtCmoType /*type*/, aclrtStream stream) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call& call) {
    stream_of(call, stream);
    if (bytes != 0) checked_area(call, "source", data, bytes, bytes, 1, false);
  });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tilepod::host
