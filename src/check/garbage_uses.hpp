// Garbage in global memory, and the uses that make it a mistake. Loading it and computing on it are allowed.
#pragma once

#include "check/allocation.hpp"
#include "check/pipe_rules.hpp"

namespace tilepod::check {

/// `verb` is what the use does: "reads", "waits on".
void report_use_of_garbage(const Side& use, std::string_view verb, const GarbageOrigin& origin, Findings& findings);

/// Stored garbage is reported if a host or a scalar unit reads it, or if nothing reads the allocation again.
void store_garbage(Allocation* allocation, std::span<const Range> pieces, const OriginPtr& origin,
                   const ActionPtr& store, Findings& findings);
void report_unread_garbage(Allocation& allocation, Findings& findings);

/// A host or a stream reads device memory. `Operator` is one of PyTorch's, which may read what it never uses.
enum class Reader : std::uint8_t { Download, Operator };
void read_on_host(Allocation& allocation, const Touch& read, Reader reader, Findings& findings);
/// The two extents may differ in shape, but hold equally many bytes.
void copy_within_device(Allocation& from, const Touch& read, Allocation& to, const Extent& written, Findings& findings);

}  // namespace tilepod::check
