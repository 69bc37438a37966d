// Checks that operands lie within their buffers and allocations, and tells the listeners of them.
#pragma once

#include "machine/core.hpp"
#include "machine/region.hpp"

namespace tilepod::machine {

/// Stops the job unless the matrix lies within its buffer or in one allocation. An empty one is not looked at.
Region resolve(Core& core, const isa::Operand& operand, std::int64_t rows, std::int64_t cols, Use use);
/// The same for an operation that knows of deferred loads, and settles the region itself if it must.
Region resolve_unsettled(Core& core, const isa::Operand& operand, std::int64_t rows, std::int64_t cols, Use use);
/// As `resolve` in a core's buffer, where the operand need not start a block.
Region resolve_unaligned(Core& core, const isa::Operand& operand, std::int64_t rows, std::int64_t cols);
/// Bytes of UB from the start of a block.
inline Region resolve_bytes(Core& core, isa::Address address, std::int64_t bytes) {
  return resolve(core, isa::Operand::plain(Space::Ub, ElementType::U8, address, bytes), 1, bytes, Use::Read);
}

/// Returns the allocation that holds the span, or null for a variable of the program. Stops the job if there is none.
const fabric::Buffer* check_global(Core& core, Region::Span span, Use use);

inline const fabric::Buffer* check_global(Core& core, const volatile void* address, std::size_t bytes, Use use) {
  auto* begin = static_cast<std::byte*>(const_cast<void*>(address));
  return check_global(core, {begin, begin + bytes}, use);
}

/// Reports an access within `reach` bytes behind an argument that points into the host's memory.
void check_for_host_pointer(Core& core, const void* address, Use use, std::size_t reach);

/// Stops the job if the bytes run out of a team's buffer, or out of a heap's allocation into another.
void check_window_part(Core& core, const fabric::Buffer& window, const void* address, std::size_t bytes, Use use);

events::Access access_of(Core& core, Use use, const Region& region);

/// A step's footprint is some reads, and then the writes that they feed. It may have several such groups. Each access
/// is reported before it is made, or else prepared before.
void report_access(Core& core, Use use, const Region& region, std::uint64_t digest = 0,
                   events::Role role = events::Role::Operand, std::optional<std::int32_t> fill = {});
void prepare_access(Core& core, Use use, const Region& region);
/// Reports a write that only the checker hears of, such as padding.
void report_aside(Core& core, events::Role role, const Region& region);
/// Reads of `piece` bytes at each of the offsets into a row of bytes, in as few runs as cover exactly them.
void report_scattered_reads(Core& core, const Region& bytes, std::vector<std::int64_t> offsets, std::int64_t piece);

/// Wakes whoever waits on memory that has just been written.
void announce_write(Core& core, const Region& region);

}  // namespace tilepod::machine
