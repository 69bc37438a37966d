// Checks that what a kernel touches in global memory lies in one allocation.
#pragma once

#include <string>

#include "device/region.hpp"
#include "fabric/memory.hpp"

namespace tilepod::device {

/// "the 4096-byte window of rank 1", "the 64-byte allocation made at main.cpp:12".
std::string describe_buffer(const fabric::Buffer& buffer);
/// "byte 8 of ...".
std::string describe_address(const fabric::Memory& memory, const void* address);

/// Stops the job if the bytes run out of a team's buffer.
void check_window_part(Core& core, const fabric::Buffer& window, const void* address, std::size_t bytes,
                       events::Use use);
/// Returns the allocation that holds the span, or null for a variable of the program. Stops the job if there is none.
const fabric::Buffer* check_global(Core& core, Region::Span span, events::Use use);
inline const fabric::Buffer* check_global(Core& core, const volatile void* address, std::size_t bytes,
                                          events::Use use) {
  auto* begin = static_cast<std::byte*>(const_cast<void*>(address));
  return check_global(core, {begin, begin + bytes}, use);
}

/// A checked region of global memory.
Region global_region(Core& core, const simd::MatrixView& view, std::int64_t rows, std::int64_t cols,
                     ElementType element, events::Use use);

/// Wakes whoever waits on memory that has just been written.
void announce_write(Core& core, const Region& region);

inline std::uint32_t id_of(const fabric::Buffer* buffer) { return buffer != nullptr ? buffer->control->id : 0; }
inline std::int64_t offset_in(const fabric::Buffer* buffer, const volatile void* address) {
  return buffer != nullptr ? buffer->offset_of(address) : reinterpret_cast<std::intptr_t>(address);
}

}  // namespace tilepod::device
