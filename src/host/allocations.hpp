// Device memory and pinned host memory.
#pragma once

#include "host/call.hpp"

namespace tilepod::host {

fabric::Buffer& allocate(const Call& call, device::Device& device, std::size_t bytes, fabric::BufferKind kind);
void release(const Call& call, device::Device& device, fabric::Buffer& buffer);
/// Frees the allocation that starts at `address`, on whichever device. Throws CallError if there is none of that kind.
void release_at(const Call& call, const void* address, fabric::BufferKind kind);

}  // namespace tilepod::host
