#include "runtime/remote_wait.hpp"

#include <fmt/core.h>

#include "runtime/pod.hpp"
#include "runtime/supervision.hpp"

namespace tilepod::runtime {

void await_remote(Actor& actor, fabric::RemoteAccess& access) {
  fabric::Network* network = Pod::get().network();
  if (network == nullptr)
    exit_alone(fabric::kProgramFailed, "a window on another host is used after the program has begun to exit");
  access.submit(*network);
  // With a deadline, however far off, the wait is not taken for part of a deadlock.
  actor.await(
      {.is_over = [&] { return access.is_done(); },
       .describe = [&] { return fmt::format("waits for the network, at the window of rank {}", access.window().rank); },
       .deadline = fabric::kNever - std::chrono::hours(1)});
}

void access_remote(Actor& actor, const fabric::Buffer& window, fabric::Verb verb, const void* address, void* data,
                   std::size_t bytes, ElementType element) {
  fabric::RemoteAccess access(window, verb, element);
  access.add(address, 1, static_cast<std::int64_t>(bytes), 0, static_cast<std::byte*>(data));
  await_remote(actor, access);
}

}  // namespace tilepod::runtime
