#include "device/global_memory.hpp"

#include <dlfcn.h>

#include "device/core.hpp"
#include "device/pod.hpp"
#include "device/scheduler.hpp"
#include "report/source_lines.hpp"

namespace tilepod::device {
namespace {

bool is_variable_of_program(const void* address) {
  Dl_info image;
  return dladdr(address, &image) != 0;
}

std::string describe_part(const WindowPart& part) {
  return fmt::format("the {}-byte buffer made at {}", part.bytes, report::line_of_call(part.site));
}

}  // namespace

std::string describe_buffer(const fabric::Buffer& buffer) {
  const char* freed = buffer.is_freed ? "freed " : "";
  if (buffer.kind == fabric::BufferKind::Window) {
    return fmt::format("the {}{}-byte window of rank {}", freed, buffer.bytes, buffer.rank);
  }
  return fmt::format("the {}{}-byte {}allocation made at {}", freed, buffer.bytes,
                     buffer.kind == fabric::BufferKind::PinnedHost ? "host " : "", report::line_of_call(buffer.site));
}

std::string describe_address(const fabric::Memory& memory, const void* address) {
  const fabric::Buffer* buffer = memory.find(address);
  if (buffer == nullptr) return fmt::format("address {}", address);
  for (Device* device : Pod::get().devices()) {
    const auto layout = device->window_parts().layout();
    if (const WindowPart* part = layout->find(address))
      return fmt::format("byte {} of {}, on rank {}", part->offset_of(address), describe_part(*part), buffer->rank);
  }
  return fmt::format("byte {} of {}", buffer->offset_of(address), describe_buffer(*buffer));
}

void check_window_part(Core& core, const fabric::Buffer& window, const void* address, std::size_t bytes, Use use) {
  const WindowPart* part = core.launch().window_layout->find(address);
  if (part == nullptr || part->holds(address, bytes)) [[likely]]
    return;
  const std::int64_t first = part->offset_of(address);
  core.fail("out of bounds: {} {} bytes, from byte {} to {}, of {}, on rank {}", use == Use::Read ? "reads" : "writes",
            bytes, first, first + static_cast<std::int64_t>(bytes), describe_part(*part), window.rank);
}

const fabric::Buffer* check_global(Core& core, Region::Span span, Use use) {
  const std::size_t bytes = span.end - span.begin;
  const fabric::Buffer* buffer = core.memory().find(span.begin);
  if (buffer != nullptr && buffer->holds(span.begin, bytes)) [[likely]] {
    if (buffer->kind == fabric::BufferKind::Window) check_window_part(core, *buffer, span.begin, bytes, use);
    return buffer;
  }

  const char* verb = use == Use::Read ? "reads" : "writes";
  if (buffer != nullptr) {
    const std::int64_t first = buffer->offset_of(span.begin);
    core.fail("{}: {} {} bytes, from byte {} to {}, of {}", buffer->is_freed ? "use after free" : "out of bounds", verb,
              bytes, first, first + bytes, describe_buffer(*buffer));
  }
  if (span.begin == nullptr) core.fail("{} {} bytes through a null pointer", verb, bytes);
  if (core.memory().contains(span.begin) || !(core.launch().is_plain_call || is_variable_of_program(span.begin))) {
    core.fail("out of bounds: {} {} bytes at {}, which lies in no device allocation or window", verb, bytes,
              static_cast<const void*>(span.begin));
  }
  return nullptr;
}

Region global_region(Core& core, const simd::MatrixView& view, std::int64_t rows, std::int64_t cols,
                     ElementType element, Use use) {
  Region region{view, rows, cols, element, Space::Global};
  if (core.is_checked() && reinterpret_cast<std::uintptr_t>(view.data) % size_of(element) != 0) [[unlikely]] {
    core.report(events::Fault::Misaligned, fmt::format("{} uses a tensor of {} that starts at {}", core.instruction(),
                                                       name_of(element), describe_address(core.memory(), view.data)));
  }
  if (!region.is_empty()) region.buffer = check_global(core, region.span(), use);
  return region;
}

void announce_write(Core& core, const Region& region) {
  if (region.buffer == nullptr) return;
  const Region::Span span = region.span();
  region.buffer->wake_watchers(span.begin, span.end - span.begin, core.scheduler().job());
}

}  // namespace tilepod::device
