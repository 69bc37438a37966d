// Places in global memory, in words.
#pragma once

#include <string>

#include "events/fault.hpp"
#include "fabric/memory.hpp"
#include "fabric/window_parts.hpp"
#include "tilepod/isa/units.hpp"

namespace tilepod::runtime {

/// "the 4096-byte window of rank 1", "the 64-byte allocation made at main.cpp:12".
std::string describe_buffer(const fabric::Buffer& buffer);
std::string describe_part(const fabric::WindowPart& part);
/// "byte 8 of ...".
std::string describe_address(const fabric::Memory& memory, const void* address);
/// "expected >= 3, actual 2", with where the word lies.
std::string describe_signal(const fabric::Memory& memory, const void* word, isa::Comparison comparison,
                            std::int32_t expected, std::int32_t actual);

/// An access to a symmetric heap that no live allocation holds.
struct StrayAccess {
  events::Violation violation;
  bool meets_other_data;  // else the chip gets away with it
};
StrayAccess judge_stray_access(const fabric::WindowLayout& layout, const fabric::Buffer& heap, const void* address,
                               std::size_t bytes, bool writes);

/// The words of a kernel's arguments that point to memory which this process has, and ACL did not allocate.
std::vector<const std::byte*> host_pointers_in(std::span<const std::byte> arguments, const fabric::Memory& memory);

}  // namespace tilepod::runtime
