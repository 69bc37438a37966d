// An actor waits until another host has done what it asks, so its accesses to that host keep their order.
#pragma once

#include "fabric/remote_access.hpp"
#include "runtime/actor.hpp"

namespace tilepod::runtime {

void await_remote(Actor& actor, fabric::RemoteAccess& access);

/// The whole of `data`, at `address`.
void access_remote(Actor& actor, const fabric::Buffer& window, fabric::Verb verb, const void* address, void* data,
                   std::size_t bytes, ElementType element = ElementType::U8);

}  // namespace tilepod::runtime
