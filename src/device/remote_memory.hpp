// Windows on other hosts. An actor waits until the owner has done what it asks, so its accesses keep their order.
#pragma once

#include "device/region.hpp"
#include "fabric/remote_request.hpp"

namespace tilepod::device {

class Actor;

/// The whole of `data`, at `address`.
void access_remote(Actor& actor, const fabric::Buffer& window, fabric::Verb verb, const void* address, void* data,
                   std::size_t bytes, ElementType element = ElementType::U8);

/// For the current core, where either region is remote. Their elements have one size.
void move_remote(const Region& dst, const Region& src, bool adds);

}  // namespace tilepod::device
