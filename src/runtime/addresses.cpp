#include "runtime/addresses.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "report/source_lines.hpp"
#include "runtime/pod.hpp"

namespace tilepod::runtime {

std::string describe_part(const fabric::WindowPart& part) {
  return fmt::format("the {}{}-byte buffer made at {}", part.is_freed ? "freed " : "", part.bytes,
                     report::line_of_call(part.site));
}

std::string describe_buffer(const fabric::Buffer& buffer) {
  const char* freed = buffer.is_freed ? "freed " : "";
  if (buffer.is_heap) return fmt::format("the {}symmetric heap of rank {}", freed, buffer.rank);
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
    const auto connections = device->connections().get();
    if (const fabric::WindowPart* part = connections->windows.find(address))
      return fmt::format("byte {} of {}, on rank {}", part->offset_of(address), describe_part(*part), buffer->rank);
  }
  return fmt::format("byte {} of {}", buffer->offset_of(address), describe_buffer(*buffer));
}

StrayAccess judge_stray_access(const fabric::WindowLayout& layout, const fabric::Buffer& heap, const void* address,
                               std::size_t bytes, bool writes) {
  const fabric::WindowPart* part = layout.find(address);
  if (part == nullptr) part = layout.before(address);
  const char* verb = writes ? "writes" : "reads";
  if (part == nullptr || !heap.holds(reinterpret_cast<void*>(part->begin), 1)) {
    return {{events::Fault::OutOfBounds,
             fmt::format("{} {} bytes of {}, ahead of its first allocation", verb, bytes, describe_buffer(heap))},
            true};
  }
  const std::int64_t first = part->offset_of(address);
  const bool is_after_free = part->is_freed && std::cmp_less(first, part->bytes);
  // The chip's heap has no gaps, so there a store into one would land in the next allocation.
  const std::size_t reach = bytes + (writes && !is_after_free ? 2 * fabric::WindowLayout::kGapBytes : 0);
  return {{is_after_free ? events::Fault::UseAfterFree : events::Fault::OutOfBounds,
           fmt::format("{} {} bytes, from byte {} to {}, of {}, on rank {}", verb, bytes, first,
                       first + static_cast<std::int64_t>(bytes), describe_part(*part), heap.rank),
           is_after_free ? "call aclshmem_free after the last use"
                         : "check the offset, or give aclshmem_malloc more bytes"},
          first < 0 || layout.has_other_part(part, address, reach)};
}

std::string describe_signal(const fabric::Memory& memory, const void* word, isa::Comparison comparison,
                            std::int32_t expected, std::int32_t actual) {
  return fmt::format("expected {} {}, actual {}, at {}", name_of(comparison), expected, actual,
                     describe_address(memory, word));
}

std::vector<const std::byte*> host_pointers_in(std::span<const std::byte> arguments, const fabric::Memory& memory) {
  std::vector<const std::byte*> pointers;
  for (std::byte* word = nullptr; arguments.size() >= sizeof word; arguments = arguments.subspan(sizeof word)) {
    std::memcpy(&word, arguments.data(), sizeof word);
    unsigned char is_resident = 0;
    std::byte* page = word - reinterpret_cast<std::uintptr_t>(word) % getpagesize();
    if (word != nullptr && !memory.contains(word) && mincore(page, 1, &is_resident) == 0) pointers.push_back(word);
  }
  return pointers;
}

}  // namespace tilepod::runtime
