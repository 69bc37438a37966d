// The copies that a core has handed to a DMA engine.
#pragma once

#include <vector>

#include "device/region.hpp"

namespace tilepod::device {

/// A copy is made as late as the program allows: when the core waits for it, waits for anything else, or returns. So a
/// kernel that forgets to wait sees the old data, as it may on the chip.
class DmaQueue {
 public:
  struct Copy {
    const void* queue;  // copies of one queue finish in order
    std::uint64_t handle;
    Region dst;
    Region src;
    bool was_tested = false;
  };

  explicit DmaQueue(Core& core) : core_(core) {}

  void post(const Copy& copy);
  /// Finishes the copy and those before it in its queue.
  void finish(const void* queue, std::uint64_t handle);
  /// The first test of a copy fails and the second finishes it.
  bool test(const void* queue, std::uint64_t handle);
  void finish_all() {
    while (!pending_.empty()) [[unlikely]] finish(pending_.front().queue, pending_.front().handle);
  }

 private:
  std::vector<Copy>::iterator find(const void* queue, std::uint64_t handle);

  Core& core_;
  std::vector<Copy> pending_;
};

}  // namespace tilepod::device
