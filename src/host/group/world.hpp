// Makes processes one job: by a shared page on each host, and by the network between hosts.
#pragma once

#include <functional>

#pragma GCC visibility push(default)
namespace tilepod::host {

/// How the processes talk before they are one job.
struct World {
  int rank;
  int size;
  /// Gives every rank the bytes of all.
  std::function<void(const void* own, int bytes, void* all)> gather;
  void (*abort)(int status) = nullptr;
};

void enter_world(const World& world);
bool spans_hosts();
/// Runs `start`, and tells the scheduler that the threads which it creates never launch kernels.
void start_library(const std::function<void()>& start);

}  // namespace tilepod::host
#pragma GCC visibility pop
