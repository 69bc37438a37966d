#include "runtime/addresses.hpp"

#include <fmt/core.h>

#include "report/source_lines.hpp"
#include "runtime/pod.hpp"

namespace tilepod::runtime {

std::string describe_part(const fabric::WindowPart& part) {
  return fmt::format("the {}-byte buffer made at {}", part.bytes, report::line_of_call(part.site));
}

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
    if (const fabric::WindowPart* part = layout->find(address))
      return fmt::format("byte {} of {}, on rank {}", part->offset_of(address), describe_part(*part), buffer->rank);
  }
  return fmt::format("byte {} of {}", buffer->offset_of(address), describe_buffer(*buffer));
}

std::string describe_signal(const fabric::Memory& memory, const void* word, isa::Comparison comparison,
                            std::int32_t expected, std::int32_t actual) {
  static constexpr std::array kOperators = {"==", "!=", ">", ">=", "<", "<="};
  return fmt::format("expected {} {}, actual {}, at {}", kOperators.at(static_cast<int>(comparison)), expected, actual,
                     describe_address(memory, word));
}

}  // namespace tilepod::runtime
