// Device memory and pinned host memory.
#pragma once

#include "host/call.hpp"

namespace tilepod::host {

fabric::Buffer& allocate(const Call& call, runtime::Device& device, std::size_t bytes, fabric::BufferKind kind,
                         bool is_heap = false);
/// For signals that rely on the zeros that it starts with.
fabric::Buffer& allocate_cleared_window(const Call& call, runtime::Device& device, std::size_t bytes);
/// Tells listeners that the call has written these bytes.
void note_written(const Call& call, const fabric::Buffer& buffer, std::size_t offset, std::size_t bytes,
                  bool is_cleared);
/// Zeroes bytes of `buffer`. Whole pages are given back, and so cost nothing until they are touched again.
void clear_by_dropping_pages(const fabric::Buffer& buffer, std::byte* data, std::size_t bytes);
void release(const Call& call, runtime::Device& device, fabric::Buffer& buffer);
/// Frees the allocation that starts at `address`, on whichever device. Throws CallError if there is none of that kind.
void release_at(const Call& call, const void* address, fabric::BufferKind kind);

/// Stops the job unless the bytes lie in `buffer`, and in one of a team's buffers if they start there.
void check_bounds(const Call& call, const char* role, const fabric::Buffer& buffer, const void* address,
                  std::size_t bytes);

}  // namespace tilepod::host
